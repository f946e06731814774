#include "train/validator.h"

#include <fmt/format.h>

#include <numeric>

#include "base/fail.h"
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
                     const Hyperparameters& hyper, Listener& listener)
    : backend_(&backend),
      model_(&model),

      corpus_(pairs_for_loss(pairs, model.codec(), model.search.max_input_length)) {
  if (hyper.valid_metric == ValidationMetric::loss) return;
  const Layered named(hyper);
  metric_name_ = named[named->valid_metric].text();
  metric_ = make_metric(metric_name_, {.tokenize = hyper.valid_tokenize});
  std::vector<std::string> sources;
  std::vector<std::string> targets;
  for (size_t i = 0; i < pairs.size(); ++i) {
    sources.emplace_back(pairs.source(i));
    targets.emplace_back(pairs.target(i));
  }
  const Alternatives grouped = group_by_source(sources, targets);
  for (const size_t row : grouped.first_rows) sources_.push_back(pairs.input(row));
  const bool once = metric_->counts_sources_once();
  for (size_t row = 0; row < pairs.size(); ++row) {
    const size_t source = grouped.source_of_row[row];
    if (once && grouped.first_rows[source] != row) continue;
    asked_.push_back(source);
    references_.push_back(once || pairs.has_alternatives() ? grouped.references[source]
                                                           : std::vector{targets[row]});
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
  return {loss(), metric_name_, score(), metric_->higher_is_better()};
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

double Validator::score() const {
  const std::vector<Translation> translations =
      Session(*model_, *backend_).translate(sources_, {model_->search});
  std::vector<std::string> outputs;
  outputs.reserve(asked_.size());
  for (const size_t source : asked_)
    outputs.push_back(translations[source].value.hypotheses.front().text);
  return corpus_score(*metric_, outputs, references_);
}

}  // namespace regard
