#include "report/report.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "metrics/evaluation/by_length.h"
#include "report/packing.h"

namespace regard {
namespace {

using Json = nlohmann::json;

// Sentences are measured in words. A word list, or text with no spaces, is measured in letters.
struct Lengths {
  explicit Lengths(std::span<const std::string> sources) {
    std::vector<size_t> words;
    std::vector<size_t> letters;
    for (const std::string_view source : sources) {
      words.push_back(split_words(source.substr(0, source.find('\t'))).size());
      letters.push_back(split_letters(source.substr(0, source.find('\t'))).size());
    }
    in_letters = 2 * std::ranges::count(words, 1U) > std::ssize(words);
    of_source = in_letters ? letters : words;
    if (sources.empty()) return;

    // About eight groups, of which the last takes the few that are far longer.
    std::vector<size_t> capped = of_source;
    const auto usual = capped.begin() + std::ssize(capped) * 98 / 100;
    std::ranges::nth_element(capped, usual);
    const size_t step = std::max<size_t>(1, (*usual + 7) / 8);
    const size_t most = (*usual + step - 1) / step * step;
    std::ranges::transform(of_source, capped.begin(), [&](size_t n) { return std::min(n, most); });
    buckets = bucket_by_length(capped, step);
    buckets.back().max_words = std::max(buckets.back().max_words, std::ranges::max(of_source));
  }

  bool in_letters = false;
  std::vector<size_t> of_source;
  std::vector<LengthBucket> buckets;
};

Json packed(const Report::System& system, const Report& report, const Lengths& lengths) {
  Json packet{{"name", to_valid_utf8(system.name)}, {"summary", system.summary},
              {"offset", system.alignment_offset},  {"hasHeads", system.has_heads},
              {"results", Json::array()},           {"scores", Json::array()}};
  std::vector<std::string> outputs;
  const std::unique_ptr<Metric> error = make_metric("word-error");
  for (const Report::Output& result : system.outputs) {
    Json& shown = packet["results"].emplace_back(pack_output(result));
    for (const auto& [text, confidence] : result.answers) {
      Json& answer = shown["answers"].emplace_back(
          Json{{"text", text}, {"confidence", rounded(confidence, 1000)}});
      if (report.references.empty()) continue;
      answer["isRight"] =
          error->score(error->statistics(text, report.references[outputs.size()])) == 0;
      if (!shown.contains("isRight")) shown["isRight"] = answer["isRight"];
    }
    outputs.push_back(result.text);
  }
  if (report.references.empty()) return packet;

  // Unlike BLEU, chrF means something for one sentence, or one word.
  const std::unique_ptr<Metric> chrf = make_metric("chrf");
  for (size_t i = 0; i < outputs.size(); ++i) {
    packet["results"][i]["chrf"] =
        rounded(chrf->score(chrf->statistics(outputs[i], report.references[i])), 10);
  }
  for (const auto& metric : report.metrics) {
    auto statistics =
        sentence_statistics(*metric, outputs,
                            metric->reads_source() ? with_sources(report.sources, report.references)
                                                   : report.references);
    for (size_t i = 0; !metric->counts_sources_once() && i < report.rows.size(); ++i) {
      for (double& sum : statistics[i]) sum *= report.rows[i];
    }
    Json by_length = Json::array();
    for (const LengthBucket& bucket : lengths.buckets) {
      by_length.push_back(rounded(metric->score(sum_statistics(bucket.select(statistics)))));
    }
    packet["scores"].push_back(
        {{"all", rounded(metric->score(sum_statistics(statistics)))}, {"byLength", by_length}});
  }
  return packet;
}

Json packed(const Report& report) {
  const Lengths lengths(report.pictures.empty() ? std::span(report.sources)
                                                : std::span<const std::string>());
  Json page{{"title", to_valid_utf8(report.title)},
            {"references", report.references},
            {"hasWords", report.has_words},
            {"hasSymbols", report.has_symbols},
            {"lengths", lengths.of_source},
            {"lengthUnit", lengths.in_letters ? "letters" : "words"}};
  page["sources"] = Json::array();
  for (const std::string& source : report.sources) page["sources"].push_back(to_valid_utf8(source));
  for (const char* list : {"buckets", "metrics", "systems", "logs", "pictures"})
    page[list] = Json::array();
  for (const LengthBucket& bucket : lengths.buckets) {
    page["buckets"].push_back(
        {{"from", bucket.min_words}, {"to", bucket.max_words}, {"count", bucket.sentences.size()}});
  }
  for (const auto& metric : report.metrics) {
    const size_t most =
        std::ranges::max(report.references, {}, &std::vector<std::string>::size).size();
    page["metrics"].push_back({{"name", metric->name()},
                               {"signature", metric->signature(most)},
                               {"higherIsBetter", metric->higher_is_better()}});
  }
  for (const auto& [address, width, height] : report.pictures) {
    page["pictures"].push_back({{"address", address}, {"width", width}, {"height", height}});
  }
  for (const Report::System& system : report.systems) {
    page["systems"].push_back(packed(system, report, lengths));
  }
  for (const TrainingCurves& log : report.logs) {
    Json& packet = page["logs"].emplace_back(Json{{"name", to_valid_utf8(log.name)}});
    for (const auto& [key, curve] : log.measures) {
      packet["measures"][key] = {
          {"step", curve.steps}, {"seconds", curve.seconds}, {"values", curve.values}};
    }
  }
  return page;
}

}  // namespace

std::string as_page(const Report& report) {
  constexpr std::string_view kPlace = "@DATA@";
  const size_t place = kPageText.find(kPlace);
  return std::string(kPageText).replace(place, kPlace.size(),
                                        as_script_text(packed(report).dump()));
}

}  // namespace regard
