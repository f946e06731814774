#pragma once

#include <memory>
#include <string>
#include <vector>

#include "data/corpus.h"
#include "metrics/metric.h"
#include "model_file/model_file.h"
#include "regard/listener.h"
#include "regard/results.h"
#include "train/hyperparameters.h"

namespace regard {

struct Validation {
  double loss = 0;     // per target token, without smoothing
  std::string metric;  // the flag's word for it, or empty if only the loss is measured
  double score = 0;
  bool higher_is_better = true;
  std::optional<Calibration> calibration;  // if the model has one to fit

  // The higher, the better.
  double signed_score() const { return higher_is_better ? score : -score; }
  // "validation loss 1.2345, bleu 30.12"
  std::string describe() const;
};

// Measures a model in training on held-out pairs. The score is what `translate` and `evaluate`
// would give: raw text is translated, and compared with the references as they stand. Pairs with a
// blank side are left out.
class Validator {
 public:
  // The back end, the model and the pairs must outlive it. Where an output is right or wrong, any
  // target that `pairs` or `other_answers` gives its source is right.
  Validator(Backend& backend, const ModelFile& model, const TextCorpus& pairs,
            const Hyperparameters& hyper, Listener& listener, const TextCorpus& other_answers = {});

  // Its working memory is held only during the call.
  Validation operator()() const;

  uint64_t fingerprint() const { return regard::fingerprint(corpus_); }
  size_t size() const { return corpus_.size(); }
  // The validation that had this loss and signed score.
  Validation recall(double loss, double signed_score) const;

 private:
  double loss() const;
  Calibration fit_calibration(std::span<const Hypothesis> answers) const;

  Backend* backend_;
  const ModelFile* model_;
  Corpus corpus_;
  std::vector<Input> sources_;  // each once
  // For each thing that is scored, a row or a distinct source: its source and its references.
  std::vector<size_t> asked_;
  References references_;
  std::string metric_name_;
  std::unique_ptr<Metric> metric_;
};

}  // namespace regard
