// The expected BLEU and chrF scores are those of sacreBLEU 2.6.0.

#include "metrics/metric.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "regard/error.h"

namespace regard {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

// Each row is an output and then its references.
using Rows = std::vector<std::vector<std::string>>;

double score(std::string_view metric, const Rows& rows, const MetricOptions& options = {}) {
  std::vector<std::string> outputs;
  References references;
  for (const auto& row : rows) {
    outputs.push_back(row.front());
    references.emplace_back(row.begin() + 1, row.end());
  }
  return corpus_score(*make_metric(metric, options), outputs, references);
}

constexpr double kTolerance = 1e-9;

// chrF and chrF++ have two scores each: by effective order, then with epsilon.
void expect_scores(const Rows& rows, double bleu, std::pair<double, double> chrf,
                   std::pair<double, double> chrf_plus_plus) {
  const MetricOptions effective_order{.chrf_smoothing = ChrfSmoothing::effective_order};
  const MetricOptions epsilon{.chrf_smoothing = ChrfSmoothing::epsilon};
  EXPECT_NEAR(score("bleu", rows), bleu, kTolerance);
  EXPECT_NEAR(score("chrf", rows), chrf.first, kTolerance);
  EXPECT_NEAR(score("chrf", rows, epsilon), chrf.second, kTolerance);
  EXPECT_NEAR(score("chrf++", rows, effective_order), chrf_plus_plus.first, kTolerance);
  EXPECT_NEAR(score("chrf++", rows), chrf_plus_plus.first, kTolerance);
  EXPECT_NEAR(score("chrf++", rows, epsilon), chrf_plus_plus.second, kTolerance);
}

TEST(Scores, Identical) {
  expect_scores({{"the cat sat on the mat", "the cat sat on the mat"}}, 100, {100, 100},
                {100, 100});
}

TEST(Scores, NothingMatches) { expect_scores({{"a b c d", "w x y z"}}, 0, {0, 0}, {0, 0}); }

TEST(Scores, OrdersWithNoMatchAreSmoothed) {
  expect_scores({{"the mat sat cat on", "the cat sat on the mat"}}, 21.9945862379,
                {51.7496740617, 51.7456622733}, {52.1939190412, 52.1892754406});
}

TEST(Scores, TooShortForTheHigherOrders) {
  expect_scores({{"a cat", "a cat"}}, 0, {100, 66.6666666667}, {100, 75});
}

TEST(Scores, RepeatsAreClippedByOneReference) {
  expect_scores({{"the the the the cat", "the cat", "the dog and the cat"}}, 23.6435402251,
                {64.4507621582, 61.7106450985}, {66.130113623, 63.7108684392});
}

TEST(Scores, EquallyCloseLengthsGiveTheShorter) {
  expect_scores({{"a b c d e", "a b c d e f", "a b c d"}}, 100, {91.3677130045, 62.5786208817},
                {92.4855491329, 69.0273268398});
}

TEST(Scores, ClosestLengthMayBeLonger) {
  expect_scores({{"a b c d e", "a b", "a b c d e f"}}, 81.8730753078,
                {75.3715498938, 62.5786208817}, {78.1014565545, 68.1264943969});
}

TEST(Scores, BlankOutput) { expect_scores({{"", "a b c"}}, 0, {0, 0}, {0, 0}); }

TEST(Scores, AllBlank) { expect_scores({{"", ""}}, 0, {0, 0}, {0, 0}); }

TEST(Scores, BlankLinesAmongOthers) {
  expect_scores({{"", "it was left out"},
                 {"nobody asked for this", ""},
                 {"one two three four five", "one two three four six"}},
                39.9203976155, {54.2211117851, 54.2133491885}, {52.651646706, 52.6169478669});
}

TEST(Scores, BlankAlternativeHasLengthZero) {
  expect_scores({{"yes", "", "yes it is indeed so"}, {"a b c d e", "a b c d e f", ""}}, 100,
                {27.0143928074, 22.2340665039}, {35.3806224394, 30.4255498779});
}

TEST(Scores, ReferenceShorterThanTheHigherOrders) {
  expect_scores({{"abcdefgh", "abc"}, {"the quick brown fox", "the quick brown dog"}}, 56.234132519,
                {77.2971921135, 77.0713545714}, {73.8409604216, 73.6368492618});
}

TEST(Scores, EachSentenceHasItsBestReference) {
  expect_scores({{"a small red house", "a little red house", "the tiny home"},
                 {"he went home early", "she left", "he went home late"}},
                39.1271145018, {57.2699679122, 57.2699679122}, {58.5774759341, 58.5774759341});
}

TEST(Scores, PunctuationAtTheEdgesOfWords) {
  expect_scores({{"(yes) \"no, !maybe ... ?", "(yes ) no , ! maybe .. . ?"}}, 73.4888920087,
                {81.387270497, 81.3866786733}, {72.1332584738, 72.0217307031});
}

TEST(Scores, AccentsAndMarksAreTakenAsGiven) {
  expect_scores(
      {{"\ufeffun cafe\u0301 noir, s'il vous plaît 😀", "un café noir, s'il\u00a0vous plaît 😀"}},
      68.0374933317, {82.3127207634, 82.3121929751}, {80.0550495701, 80.0377161599});
}

TEST(Scores, ChrfHasItsOwnLowercaseSwitch) {
  const Rows rows{{"THE ΟΔΟΣ IS so LONG", "the οδος is so long"}};
  EXPECT_NEAR(score("bleu", rows), 10.6821751599, kTolerance);
  EXPECT_NEAR(score("bleu", rows, {.lowercase = true}), 100, kTolerance);
  EXPECT_NEAR(score("chrf", rows, {.lowercase = true}), 3.4126984127, kTolerance);
  EXPECT_NEAR(score("chrf", rows, {.chrf_lowercase = true}), 100, kTolerance);
}

TEST(Accuracy, ForgivesOnlyCompositionAndOuterSpace) {
  const Rows rows{{" cafe\u0301\t", "café"}, {"b", "a", "b "}, {"", ""},
                  {"a  b", "a b"},           {"ﬁ", "fi"},      {"Haus", "haus"}};
  EXPECT_DOUBLE_EQ(score("accuracy", rows), 50);
  EXPECT_DOUBLE_EQ(score("accuracy", rows, {.lowercase = true}), 400.0 / 6);
}

TEST(Metrics, NamesAndSignaturesAreSacreBleus) {
  const auto described = [](std::string_view name, const MetricOptions& options = {}) {
    const auto metric = make_metric(name, options);
    return metric->name() + ' ' + metric->signature(2);
  };
  EXPECT_EQ(described("bleu"), "BLEU nrefs:2|case:mixed|eff:no|tok:13a|smooth:exp");
  EXPECT_EQ(described("bleu", {MetricTokenizer::character, true}),
            "BLEU nrefs:2|case:lc|eff:no|tok:char|smooth:exp");
  EXPECT_EQ(described("chrf"), "chrF2 nrefs:2|case:mixed|eff:yes|nc:6|nw:0|space:no");
  EXPECT_EQ(described("chrf++"), "chrF2++ nrefs:2|case:mixed|eff:yes|nc:6|nw:2|space:no");
}

TEST(Metrics, AnUnknownNameGetsTheKnownOnes) {
  EXPECT_THAT([] { make_metric("blue"); },
              ThrowsMessage<InputError>(HasSubstr("'blue'; choose from bleu, chrf")));
}

TEST(Metrics, EveryOutputNeedsAReference) {
  const auto bleu = make_metric("bleu");
  const std::vector<std::string> outputs{"a", "b"};
  EXPECT_THROW(corpus_score(*bleu, outputs, {{"a"}}), InputError);
  EXPECT_THROW(corpus_score(*bleu, outputs, {{"a"}, {}}), InputError);
  EXPECT_THROW(corpus_score(*bleu, {}, {}), InputError);
}

}  // namespace
}  // namespace regard
