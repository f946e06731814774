#include "train/validation_set.h"

#include "base/unicode.h"
#include "metrics/alternatives.h"

namespace regard {

ValidationSet::ValidationSet(const TextCorpus& pairs, const Hyperparameters& hyper,
                             const TextCorpus& other_answers) {
  const Layered named(hyper);
  metric_name_ = named[named->valid_metric].text();
  metric_ = make_metric(metric_name_, {.tokenize = hyper.valid_tokenize});
  std::vector<size_t> rows;
  std::vector<std::string> sources;
  std::vector<std::string> targets;
  const auto add_pairs = [&](const TextCorpus& corpus) {
    for (size_t i = 0; i < corpus.size(); ++i) {
      if (is_blank(Input::of_line(corpus.source(i), corpus.has_tags()).text) ||
          is_blank(corpus.target(i)))
        continue;
      if (&corpus == &pairs) rows.push_back(i);
      sources.emplace_back(corpus.source(i));
      targets.emplace_back(corpus.target(i));
    }
  };
  add_pairs(pairs);
  add_pairs(other_answers);
  const Alternatives grouped = group_by_source(sources, targets);
  const bool once = metric_->counts_sources_once();
  const bool takes_any = once || (!pairs.is_running_text() &&
                                  (pairs.has_alternatives() || hyper.validates_right_or_wrong()));
  std::vector<size_t> firsts;
  for (size_t i = 0; i < rows.size(); ++i) {
    const size_t source = grouped.source_of_row[i];
    const bool is_first = grouped.first_rows[source] == i;
    if (is_first) firsts.push_back(rows[i]);
    if (once && !is_first) continue;
    asked_.push_back(source);
    references_.push_back(takes_any ? grouped.references[source] : std::vector{targets[i]});
  }
  sources_ = pairs.select(firsts);
}

std::vector<Hypothesis> ValidationSet::answer(const Session& session,
                                              const SearchDefaults& search) const {
  std::vector<Input> inputs(sources_.size());
  for (size_t i = 0; i < inputs.size(); ++i) inputs[i] = sources_.input(i);
  const std::vector<Translation> translations =
      session.translate(inputs, {.model = search, .remember = false});
  std::vector<Hypothesis> answers;
  answers.reserve(asked_.size());
  for (const size_t source : asked_)
    answers.push_back(translations[source].value.hypotheses.front());
  return answers;
}

double ValidationSet::score(std::span<const Hypothesis> answers) const {
  std::vector<std::string> outputs;
  for (const Hypothesis& answer : answers) outputs.push_back(answer.text);
  return corpus_score(*metric_, outputs, references_);
}

}  // namespace regard
