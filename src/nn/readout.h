#pragma once

#include "nn/layers.h"
#include "ops/loss.h"

namespace regard {

// Turns a decoder's output into a distribution over the next token: softmax(W x + b).
class Readout {
 public:
  Readout(const Scope& scope, int inputs, int vocabulary, Bias bias)
      : logits_(scope, inputs, vocabulary, bias) {}

  // As softmax_loss.
  Tensor loss(Context& cx, Var x, Tensor targets, CrossEntropy how) const {
    return softmax_loss(cx, x, logits_.weight(), logits_.bias(), targets, how);
  }

  // [rows, vocabulary], for search. It has no backward pass.
  Tensor log_probabilities(Context& cx, Var x) const {
    assert(!cx.recording());
    const Tensor y = logits_.sum(cx, x).value;
    cx.backend().softmax->log_softmax(y);
    return y;
  }

 private:
  Linear logits_;
};

}  // namespace regard
