#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "metrics/alternatives.h"
#include "metrics/metric.h"
#include "metrics/scores/edits.h"
#include "support/refusal.h"

namespace regard {
namespace {

double score_by(std::string_view metric, const std::vector<std::string>& outputs,
                const References& references, const MetricOptions& options = {}) {
  return corpus_score(*make_metric(metric, options), outputs, references);
}

TEST(Levenshtein, CountsInsertionsDeletionsAndSubstitutions) {
  EXPECT_EQ(levenshtein(U"kitten", U"sitting"), 3);
  EXPECT_EQ(levenshtein(U"ab", U"ba"), 2);
  EXPECT_EQ(levenshtein(U"", U"abc"), 3);
  EXPECT_EQ(levenshtein(U"abc", U""), 3);
}

TEST(Ter, CountsAMovedRunAsOneEdit) {
  // The example of Snover et al. (2006): a shift, two substitutions and an insertion.
  EXPECT_DOUBLE_EQ(
      score_by(
          "ter", {"THIS WEEK THE SAUDIS denied information published in the new york times"},
          {{"SAUDI ARABIA denied THIS WEEK information published in the AMERICAN new york times"}}),
      100 * 4.0 / 13);
}

TEST(Ter, TakesTheClosestReferenceOverTheMeanLength) {
  EXPECT_DOUBLE_EQ(score_by("ter", {"a b"}, {{"a b c d e", "a b c"}}), 25);
}

TEST(Ter, IgnoresCaseUnlessAskedAndAllowsBlankLines) {
  EXPECT_EQ(score_by("ter", {"A b"}, {{"a b"}}), 0);
  EXPECT_EQ(score_by("ter", {"A b"}, {{"a b"}}, {.ter_case_sensitive = true}), 50);
  EXPECT_EQ(score_by("ter", {""}, {{"a b"}}), 100);
  EXPECT_EQ(score_by("ter", {"a b"}, {{""}}), 100);
  EXPECT_EQ(score_by("ter", {""}, {{""}}), 0);
}

TEST(WordError, AcceptsAnyReferenceHoweverItIsSpaced) {
  EXPECT_EQ(score_by("word-error", {"a  e\u0301 ", "ab"}, {{"x", "a é"}, {"a b"}}), 50);
}

TEST(PhoneError, IsEditsOverTheLengthOfTheClosestReferences) {
  EXPECT_EQ(score_by("phone-error", {"K AE T", "AH"}, {{"D AO G Z Z", "K AE T S"}, {"AH"}}), 20);
  EXPECT_EQ(score_by("phone-error", {"a b c"}, {{"a b", "a b c d"}}), 25);
  EXPECT_EQ(score_by("phone-error", {"a b c"}, {{"a b c d", "a b"}}), 25);
}

TEST(EditDistance, IsTheMeanOverComposedCharacters) {
  EXPECT_EQ(score_by("edit-distance", {"fu\u0308nf", "a c"}, {{"fünf"}, {"xyz", "abc"}}), 0.5);
}

TEST(EditMetrics, AreBetterWhenLowerAndRefuseEndlessLines) {
  std::string endless;
  for (size_t i = 0; i <= kMostEditedSymbols; ++i) endless += "a ";
  for (const char* name : {"ter", "phone-error", "edit-distance"}) {
    EXPECT_FALSE(make_metric(name)->higher_is_better());
    EXPECT_THAT(testing::refusal([&] { score_by(name, {endless}, {{"a"}}); }),
                ::testing::HasSubstr("too long"));
  }
  EXPECT_FALSE(make_metric("word-error")->higher_is_better());
}

TEST(Alternatives, GatherTheTargetsOfEachSource) {
  const std::vector<std::string> sources{"é", "b", "e\u0301", "", "", "é"};
  const std::vector<std::string> targets{"1", "2", "3", "4", "5", "1"};
  const Alternatives groups = group_by_source(sources, targets);
  EXPECT_EQ(groups.sources, (std::vector<std::string>{"é", "b", "", ""}));
  EXPECT_EQ(groups.references, (References{{"1", "3"}, {"2"}, {"4"}, {"5"}}));
  EXPECT_EQ(groups.first_rows, (std::vector<size_t>{0, 1, 3, 4}));
  EXPECT_EQ(groups.source_of_row, (std::vector<size_t>{0, 1, 0, 2, 3, 0}));
}

}  // namespace
}  // namespace regard
