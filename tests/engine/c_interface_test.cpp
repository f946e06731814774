#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>

#include "engine/toy_model.h"
#include "regard/regard_c.h"
#include "vision/feature_source.h"

namespace regard {
namespace {

class CInterface : public ::testing::Test {
 protected:
  void SetUp() override {
    const std::string bytes = toy_.bytes();
    ASSERT_EQ(regard_model_from_bytes(bytes.data(), bytes.size(), nullptr, &model_), REGARD_OK);
  }
  void TearDown() override {
    regard_results_free(results_);
    regard_model_free(model_);
  }

  ToyModel toy_{{{"attention", "local-m"}, {"window", "1"}}, true};
  regard_model* model_ = nullptr;
  regard_results* results_ = nullptr;
};

TEST_F(CInterface, GivesAllThatTheClassDoes) {
  const std::array sources{"abcabz\tREV", ""};
  const std::array<const char*, 5> options{"n-best", "2", "attention-weights", "true", nullptr};
  ASSERT_EQ(regard_translate(model_, sources.data(), 2, options.data(), &results_), REGARD_OK);
  const Result expected = Model::load(toy_.path).translate(
      sources[0], {{"n-best", "2"}, {"attention-weights", "true"}});

  const regard_result* result = regard_results_at(results_, 0);
  EXPECT_EQ(regard_result_json(result), to_json(expected));
  EXPECT_EQ(regard_result_warning(result, 0), expected.warnings.at(0));
  EXPECT_EQ(regard_result_source_token(result, 6), expected.source_tokens.at(6));
  const Hypothesis& second = expected.hypotheses.at(1);
  const regard_hypothesis* found = regard_result_hypothesis(result, 1);
  EXPECT_EQ(regard_hypothesis_text(found), second.text);
  EXPECT_EQ(regard_hypothesis_score(found), second.score);
  EXPECT_EQ(regard_hypothesis_log_probability(found), second.log_probability);
  EXPECT_EQ(regard_hypothesis_confidence(found), second.confidence);
  EXPECT_STREQ(regard_hypothesis_origin(found), "model");
  EXPECT_EQ(regard_result_check(result, 0), expected.checks.at(0));
  EXPECT_EQ(regard_hypothesis_token(found, 0), second.tokens.at(0));
  size_t start = 0, count = 0;
  const double* row = regard_hypothesis_attention(found, second.tokens.size(), &start, &count);
  EXPECT_EQ(std::vector(row, row + count), second.attention.back().weights);
  EXPECT_EQ(start, second.attention.back().start);

  EXPECT_STREQ(regard_hypothesis_text(regard_result_hypothesis(regard_results_at(results_, 1), 0)),
               "");
  EXPECT_EQ(regard_results_at(results_, 2), nullptr);
  EXPECT_EQ(regard_result_hypothesis(result, 2), nullptr);
  EXPECT_EQ(regard_hypothesis_token(found, second.tokens.size()), nullptr);
  EXPECT_EQ(regard_version(), version());
}

TEST_F(CInterface, Scores) {
  const std::array sources{"ab\tFWD", ""};
  const std::array targets{"AB", "A"};
  std::array<double, 2> scores{};
  ASSERT_EQ(regard_score(model_, sources.data(), targets.data(), 2, nullptr, scores.data()),
            REGARD_OK);
  const std::vector<SourceAndTarget> pair{{sources[0], targets[0]}};
  EXPECT_EQ(scores[0], Model::load(toy_.path).score(pair).front().value);
  EXPECT_TRUE(std::isnan(scores[1]));
}

TEST_F(CInterface, TurnsEveryFaultIntoAStatus) {
  const auto is_refused = [](regard_status status, const char* cause) {
    EXPECT_EQ(status, REGARD_BAD_INPUT);
    EXPECT_THAT(regard_last_error(), ::testing::HasSubstr(cause));
  };
  regard_model* other = model_;
  is_refused(regard_model_load("no-such.regard", nullptr, &other), "does not exist");
  EXPECT_EQ(other, nullptr);
  is_refused(regard_model_load(nullptr, nullptr, &other), "path is NULL");
  is_refused(regard_model_load(toy_.path.c_str(), nullptr, nullptr), "is NULL");

  const std::array<const char*, 2> words{"n-best", nullptr};
  is_refused(regard_translate(model_, words.data(), 1, words.data(), &results_), "has no value");
  is_refused(regard_translate(model_, words.data(), 2, nullptr, &results_), "sources[1] is NULL");
  is_refused(regard_translate(nullptr, words.data(), 1, nullptr, &results_), "model is NULL");
  is_refused(regard_score(model_, words.data(), words.data(), 1, nullptr, nullptr),
             "scores is NULL");

  EXPECT_EQ(regard_result_json(regard_results_at(results_, 0)), nullptr);
  EXPECT_EQ(regard_hypothesis_text(regard_result_hypothesis(nullptr, 0)), nullptr);
  EXPECT_TRUE(std::isnan(regard_hypothesis_score(nullptr)));
  EXPECT_EQ(regard_hypothesis_attention(nullptr, 0, nullptr, nullptr), nullptr);
}

TEST_F(CInterface, AlignsAsTheClassDoes) {
  const std::array sources{"abz\tFWD", ""};
  const std::array targets{"AB", "A"};
  const std::array<const char*, 5> options{"source-units", "char", "target-units", "char", nullptr};
  regard_alignments* found = nullptr;
  ASSERT_EQ(
      regard_align(model_, nullptr, sources.data(), targets.data(), 2, options.data(), &found),
      REGARD_OK);
  const Alignment expected =
      Model::load(toy_.path).align(std::vector<SourceAndTarget>{{sources[0], targets[0]}},
                                   {{"source-units", "char"}, {"target-units", "char"}})[0];
  size_t count = 0;
  const int* links = regard_alignment_links(found, 0, &count);
  ASSERT_EQ(count, 2U);
  EXPECT_EQ((Links{{links[0], links[1]}, {links[2], links[3]}}), expected.links);
  EXPECT_EQ(regard_alignment_json(found, 0), to_json(expected));
  EXPECT_EQ(regard_alignment_warning(found, 0, 0), expected.warnings.at(0));
  EXPECT_NE(regard_alignment_links(found, 1, &count), nullptr);
  EXPECT_EQ(count, 0U);
  EXPECT_EQ(regard_alignment_links(found, 2, nullptr), nullptr);
  regard_alignments_free(found);
}

TEST_F(CInterface, LearnsLinksWithNoModel) {
  const std::array sources{"red Anna", "Boris"}, targets{"Anna rouge", "Boris"};
  regard_alignments* found = nullptr;
  ASSERT_EQ(regard_align(nullptr, nullptr, sources.data(), targets.data(), 2, nullptr, &found),
            REGARD_OK);
  const std::vector<SourceAndTarget> pairs{{sources[0], targets[0]}, {sources[1], targets[1]}};
  const Alignment expected = align(std::span(pairs).first(1), {}, std::span(pairs).last(1))[0];
  EXPECT_EQ(expected.attention.size(), 2U);
  EXPECT_EQ(align(pairs)[1].links, (Links{{0, 0}}));
  EXPECT_EQ(regard_alignment_json(found, 0), to_json(expected));
  regard_alignments_free(found);
}

TEST_F(CInterface, DescribesItsModel) {
  EXPECT_STREQ(regard_model_info(model_, "attention"), "local-m");
  EXPECT_STREQ(regard_model_info(model_, "reads-tags"), "true");
  EXPECT_EQ(regard_model_info(model_, "colour"), nullptr);
  size_t names = 0;
  for (; const char* name = regard_model_info_name(model_, names); ++names) {
    EXPECT_NE(regard_model_info(model_, name), nullptr);
  }
  EXPECT_EQ(names, Model::load(toy_.path).info().settings.all().size() + 3);
}

TEST_F(CInterface, CaptionsAsTheCommandDoes) {
  const testing::Scratch scratch;
  const std::vector<float> values{1, 0, 0, 1, 1, 1, 0, 2};
  const std::string features =
      scratch.write("a.npy", as_npy("<f4", std::array{4, 2}, std::as_bytes(std::span(values))));
  const std::string path = scratch.path("captions.regard");
  output_of("train", {{"train", scratch.write("captions.tsv", "a.npy\ta dog\n")},
                      {"image-features", scratch.path("")},
                      {"model", path},
                      {"hidden-size", "8"},
                      {"embedding-size", "8"},
                      {"max-steps", "2"},
                      {"threads", "1"}});
  const std::array paths{features.c_str()};
  EXPECT_EQ(regard_caption(model_, paths.data(), 1, nullptr, &results_), REGARD_BAD_INPUT);

  regard_model* captioner = nullptr;
  ASSERT_EQ(regard_model_load(path.c_str(), nullptr, &captioner), REGARD_OK);
  const std::array<const void*, 1> files{values.data()};
  const std::array sizes{sizeof(float)};
  EXPECT_EQ(regard_caption_bytes(captioner, files.data(), sizes.data(), 1, nullptr, &results_),
            REGARD_BAD_INPUT);
  EXPECT_THAT(regard_last_error(), ::testing::HasSubstr("no image encoder"));
  ASSERT_EQ(regard_caption(captioner, paths.data(), 1, nullptr, &results_), REGARD_OK);
  EXPECT_EQ(std::string(regard_result_json(regard_results_at(results_, 0))) + '\n',
            output_of("caption", {{"model", path}, {"image", features}, {"format", "jsonl"}}));
  regard_model_free(captioner);
}

}  // namespace
}  // namespace regard
