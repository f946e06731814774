#include "train/validator.h"

#include <fmt/format.h>

#include <numeric>

#include "base/fail.h"
#include "base/unicode.h"
#include "engine/session.h"
#include "metrics/advice.h"
#include "metrics/alternatives.h"
#include "search/batching.h"

namespace regard {
namespace {

// Those that search would read whole.
Corpus pairs_for_loss(const TextCorpus& pairs, const Codec& codec, int most_tokens) try {
  return encode_corpus(pairs, codec, most_tokens).corpus;
} catch (const InputError&) {
  encode_corpus(pairs, codec, 0);  // throws again unless their length was the cause
  refuse("every validation pair of {} is longer than --max-input-length {}; raise that",
         pairs.name(), most_tokens);
}

}  // namespace

std::string Validation::describe() const {
  const std::string text = fmt::format("validation loss {:.4f}", loss);
  return metric.empty() ? text : fmt::format("{}, {} {:.2f}", text, metric, score);
}

Validator::Validator(Backend& backend, const ModelFile& model, const TextCorpus& pairs,
                     const Hyperparameters& hyper, Listener& listener,
                     const TextCorpus& other_answers)
    : backend_(&backend),
      model_(&model),
      corpus_(pairs_for_loss(pairs, model.codec(), model.search.max_input_length)) {
  if (hyper.valid_metric == ValidationMetric::loss) return;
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
  for (size_t i = 0; i < rows.size(); ++i) {
    const size_t source = grouped.source_of_row[i];
    const bool is_first = grouped.first_rows[source] == i;
    if (is_first) sources_.push_back(pairs.input(rows[i]));
    if (once && !is_first) continue;
    asked_.push_back(source);
    references_.push_back(takes_any ? grouped.references[source] : std::vector{targets[i]});
  }
  if (hyper.valid_metric == ValidationMetric::bleu &&
      splits_chinese_badly(hyper.valid_tokenize, references_)) {
    listener.warn(
        "the validation targets are mostly Chinese, so BLEU will take whole clauses for words; add "
        "--valid-tokenize zh");
  }
}

Validation Validator::operator()() const {
  if (!metric_) return {loss()};
  const std::vector<Translation> translations =
      Session(*model_, *backend_).translate(sources_, {.model = model_->search, .remember = false});
  std::vector<std::string> outputs;
  std::vector<Hypothesis> answers;
  for (const size_t source : asked_) {
    answers.push_back(translations[source].value.hypotheses.front());
    outputs.push_back(answers.back().text);
  }
  return {loss(), metric_name_, corpus_score(*metric_, outputs, references_),
          metric_->higher_is_better(),
          model_->calibration ? std::optional(fit_calibration(answers)) : std::nullopt};
}

Validation Validator::recall(double loss, double signed_score) const {
  const bool higher = !metric_ || metric_->higher_is_better();
  return {loss, metric_name_, higher ? signed_score : -signed_score, higher};
}

double Validator::loss() const {
  Context cx(*backend_);
  const std::vector<double> totals =
      log_probabilities(cx, *model_->network, corpus_.examples(), kScoredTogether);
  const auto tokens = static_cast<double>(corpus_.target.token_count() + corpus_.size());
  return -std::accumulate(totals.begin(), totals.end(), 0.0) / tokens;
}

Calibration Validator::fit_calibration(std::span<const Hypothesis> answers) const {
  const std::unique_ptr<Metric> error = make_metric("word-error");
  std::vector<Trial> trials;
  for (size_t i = 0; i < asked_.size(); ++i) {
    const Hypothesis& best = answers[i];
    const bool is_right = error->score(error->statistics(best.text, references_[i])) == 0;
    trials.push_back({best.log_probability, best.tokens.size(), is_right});
  }
  return calibrate(trials);
}

}  // namespace regard
