#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/corpus.h"
#include "model_file/model_file.h"
#include "regard/listener.h"
#include "regard/results.h"
#include "train/validation_set.h"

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
// would give, and of several languages the mean of theirs.
class Validator {
 public:
  // The back end and the model must outlive it. `other_answers` is as in ValidationSet.
  Validator(Backend& backend, const ModelFile& model, const TextCorpus& pairs,
            const Hyperparameters& hyper, Listener& listener, const TextCorpus& other_answers = {});

  // Its working memory is held only during the call.
  Validation operator()() const;

  uint64_t fingerprint() const { return regard::fingerprint(corpus_); }
  size_t size() const { return corpus_.size(); }
  // The validation that had this loss and signed score.
  Validation recall(double loss, double signed_score) const;

 private:
  struct Direction {
    const ModelFile* model;
    ValidationSet set;
  };

  double loss() const;

  Backend* backend_;
  const ModelFile* model_;
  Corpus corpus_;
  std::vector<Direction> directions_;  // none if only the loss is measured
};

}  // namespace regard
