// Real systems' outputs, whose scores stand in metric-vectors/README.md under REGARD_DATA.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <cstdlib>

#include "io/line_reader.h"
#include "metrics/metric.h"

namespace regard {
namespace {

class PublishedScores : public ::testing::Test {
 protected:
  void SetUp() override {
    const char* data = std::getenv("REGARD_DATA");
    if (data == nullptr || *data == '\0') GTEST_SKIP() << "REGARD_DATA is not set";
    folder_ = std::string(data) + "/metric-vectors/";
  }

  std::vector<std::string> lines(const std::string& file) const {
    return read_lines(folder_ + file, {.keep_byte_order_mark = true});
  }

  References references(const std::string& file) const {
    References all;
    for (const std::string& line : lines(file)) all.push_back({line});
    return all;
  }

  // BLEU, its precisions, the output's and the reference's lengths, chrF and chrF++.
  std::string wmt17_row(const std::string& system) const {
    const std::vector<std::string> output = lines("wmt17-en-de/" + system + ".de");
    const References expected = references("wmt17-en-de/reference.de");
    const MetricOptions original{.chrf_smoothing = ChrfSmoothing::epsilon};
    const auto bleu = make_metric("bleu");
    const Statistics sums = sum_statistics(sentence_statistics(*bleu, output, expected));
    const std::vector<MetricDetail> details = bleu->details(sums);
    return fmt::format("{:.4f} {:.1f} {:.0f} {:.0f} {:.4f} {:.4f}", bleu->score(sums),
                       fmt::join(details[0].values, "/"), details[2].values[0],
                       details[3].values[0], corpus_score(*make_metric("chrf"), output, expected),
                       corpus_score(*make_metric("chrf++", original), output, expected));
  }

 private:
  std::string folder_;
};

TEST_F(PublishedScores, Wmt17EnglishToGerman) {
  EXPECT_EQ(wmt17_row("C-3MA"), "22.6746 56.2/28.7/16.9/10.3 60395 61287 51.9533 49.1683");
  EXPECT_EQ(wmt17_row("FBK"), "26.3316 59.3/32.3/19.9/12.6 61450 61287 54.7152 52.2330");
  EXPECT_EQ(wmt17_row("LIUM-NMT"), "26.5958 58.9/32.3/20.1/13.0 62496 61287 55.9284 53.2332");
  EXPECT_EQ(wmt17_row("online-A"), "20.7965 54.4/26.6/14.9/8.7 62880 61287 52.0023 49.0443");
}

// These are sacreBLEU 2.6.0's. The README has Tercom's, which agree to their three figures.
TEST_F(PublishedScores, Wmt17EditRates) {
  const References expected = references("wmt17-en-de/reference.de");
  const auto ter = [&](const std::string& system) {
    const std::vector<std::string> output = lines("wmt17-en-de/" + system + ".de");
    return fmt::format("{:.4f}", corpus_score(*make_metric("ter"), output, expected));
  };
  EXPECT_EQ(ter("C-3MA"), "66.8824");
  EXPECT_EQ(ter("FBK"), "63.6231");
  EXPECT_EQ(ter("LIUM-NMT"), "63.2521");
  EXPECT_EQ(ter("online-A"), "68.9683");
}

TEST_F(PublishedScores, TensorFlowTutorial) {
  References expected = references("tf-nmt/deen_ref_bpe");
  constexpr std::string_view kJoiner = "@@ ";
  for (auto& alternatives : expected) {
    std::string& line = alternatives.front();
    for (size_t at = line.find(kJoiner); at != line.npos; at = line.find(kJoiner, at)) {
      line.erase(at, kJoiner.size());
    }
  }
  const auto bleu = make_metric("bleu", {.tokenize = MetricTokenizer::none});
  EXPECT_NEAR(corpus_score(*bleu, lines("tf-nmt/deen_output"), expected), 22.5846775212, 5e-11);
}

}  // namespace
}  // namespace regard
