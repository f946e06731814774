// Neighbours change nothing, and search agrees with scoring.

#include <algorithm>
#include <cmath>
#include <set>

#include "properties/models.h"

namespace regard::testing {
namespace {

const Lines kSources{"a b c d", "ab cd é", "da ca ba"};
const Lines kTargets{"wx", "xy", "z", "a", "b"};

// Of any length, blank too, and with letters that no model has seen.
rc::Gen<std::string> any_sentence(const Lines& parts) {
  return joined(rc::gen::resize(16, rc::gen::container<Lines>(rc::gen::elementOf(parts))));
}

Lines any_sources() { return *up_to(20, any_sentence({"a ", "b", "c ", "d", " ", "é", "q "})); }

std::vector<SourceAndTarget> any_pairs() {
  std::vector<SourceAndTarget> pairs;
  for (const std::string& source : any_sources()) {
    pairs.push_back({source, *any_sentence({"w", "x ", "y", "z ", "a ", "q"})});
  }
  return pairs;
}

ModelFile any_small_model() {
  return any_model(kSources, *any_token_kind(), kTargets, *any_token_kind());
}

// `ask` takes a model, items and options, and gives an answer for each item.
template <class Item, class Ask>
void check_neighbours(const std::string& file, const std::vector<Item>& items, Options options,
                      const Ask& ask) {
  const Model alone = opened(file);
  const Model crowded = opened(file, *between(1, 2));
  options.set("batch-size", std::to_string(*between(1, 20)));
  const auto together = ask(crowded, items, options);
  RC_ASSERT(together.size() == items.size());
  for (size_t i = 0; i < items.size(); ++i) {
    RC_ASSERT(ask(alone, std::vector{items[i]}, options).front() == together[i]);
  }
}

template <class Answer>
Lines each_as_json(const std::vector<Answer>& answers) {
  Lines lines(answers.size());
  std::ranges::transform(answers, lines.begin(), [](const Answer& one) { return to_json(one); });
  return lines;
}

RC_GTEST_PROP(Neighbours, ChangeNoTranslation, ()) {
  ModelFile model = any_small_model();
  Options search = any_search();
  if (model.settings.attends()) search.set("attention-weights", "true").set("alignments", "true");
  check_neighbours(any_file_of(model), any_sources(), search,
                   [](const Model& asked, const Lines& sources, const Options& options) {
                     return each_as_json(asked.translate(sources, options));
                   });
}

RC_GTEST_PROP(Neighbours, ChangeNoScore, ()) {
  ModelFile model = any_small_model();
  check_neighbours(any_file_of(model), any_pairs(), {},
                   [](const Model& asked, const auto& pairs, const Options& options) {
                     std::vector<double> values;
                     for (const PairScore& score : asked.score(pairs, options)) {
                       values.push_back(score.value.value_or(1));  // no log-probability is 1
                     }
                     return values;
                   });
}

RC_GTEST_PROP(Neighbours, ChangeNoLinks, ()) {
  ModelFile model = any_small_model();
  RC_PRE(model.settings.attends());
  check_neighbours(any_file_of(model), any_pairs(), {},
                   [](const Model& asked, const auto& pairs, const Options& options) {
                     return each_as_json(asked.align(pairs, options));
                   });
}

RC_GTEST_PROP(AnySearch, RanksDistinctOutputsWhoseBestIsTheSameForAnyNBest, ()) {
  ModelFile data = any_small_model();
  const Model model = opened(any_file_of(data));
  Options search = any_search();
  for (const Result& many : model.translate(any_sources(), search)) {
    const std::vector<Hypothesis>& outputs = many.hypotheses;
    std::set<std::string> texts;
    for (const Hypothesis& output : outputs) RC_ASSERT(texts.insert(output.text).second);
    RC_ASSERT(std::ranges::is_sorted(outputs, std::greater(), &Hypothesis::score));
    const Result one = model.translate(many.source, Options(search).set("n-best", "1"));
    RC_ASSERT(one.hypotheses.front().tokens == outputs.front().tokens);
  }
}

// A text has one spelling in words and in characters, so `score` meets the tokens that search
// chose.
RC_GTEST_PROP(AnySearch, ReportsTheLogProbabilityThatScoringGives, ()) {
  const TokenKind tokens = *rc::gen::element(TokenKind::word, TokenKind::character);
  ModelFile data = any_model(kTargets, tokens, kTargets, tokens);
  const Model model = opened(any_file_of(data));
  const Options search = any_search().set("allow-unknown", "false");
  const std::string gap = tokens == TokenKind::word ? " " : "";
  const std::string source =
      *joined(up_to(12, rc::gen::elementOf(Lines{"wx" + gap, "a" + gap, "b" + gap, "q" + gap})));
  const Options penalty{{"length-penalty", search.value("length-penalty")}};
  for (const Hypothesis& output : model.translate(source, search).hypotheses) {
    const std::vector<SourceAndTarget> pair{{source, output.text}};
    const double tolerance = 1e-4 * (1 + std::abs(output.log_probability));
    RC_ASSERT(std::abs(model.score(pair)[0].value.value() - output.log_probability) < tolerance);
    RC_ASSERT(std::abs(model.score(pair, penalty)[0].value.value() - output.score) < tolerance);
  }
}

}  // namespace
}  // namespace regard::testing
