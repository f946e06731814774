#pragma once

#include <span>

#include "tensor/tensor.h"

namespace regard {

struct CrossEntropy {
  double smoothing = 0;       // label smoothing: the mass spread over the vocabulary
  double gradient_scale = 0;  // the factor on each row's loss; with 0, no gradient is computed
  int vocabulary = 0;         // the first columns, over which smoothing is spread; 0 for all
};

// How an ensemble's distributions become one.
enum class Mixture { logits, probabilities };

// Kernels over the vocabulary: a row per hypothesis or token.
class SoftmaxKernels {
 public:
  virtual ~SoftmaxKernels() = default;

  // losses[r] = {-log p(target), the same with smoothing}. If a gradient is asked for, that of the
  // smoothed loss overwrites the logits. Otherwise the logits may be destroyed.
  virtual void cross_entropy(Tensor losses, Tensor logits, Tensor targets, CrossEntropy how) = 0;
  // In place.
  virtual void log_softmax(Tensor logits) = 0;
  // y = the mean of the members, or the log of the mean of their exponentials.
  virtual void mix(Tensor y, std::span<const Tensor> members, Mixture mixture) = 0;
  // Sets the given columns [count, 1] to minus infinity.
  virtual void bar(Tensor scores, Tensor columns) = 0;
  // Each row's best.cols largest scores, descending, the lower column first on a tie. If too
  // few are above minus infinity, the rest are minus infinity with column -1.
  virtual void top_k(Tensor best, Tensor columns, Tensor scores) = 0;

  // A beam search step: log_softmax, mask `banned` if given, and top_k without column 0 (EOS), so
  // index 0 means column 1. Afterwards only column 0 of `logits` is sure to be a log-probability.
  virtual void best_of_softmax(Tensor best, Tensor columns, Tensor logits, Tensor banned) {
    log_softmax(logits);
    if (banned) bar(logits, banned);
    top_k(best, columns, logits.slice_cols(1, logits.cols - 1));
  }
};

}  // namespace regard
