#include "nn/readout.h"

namespace regard {

Readout::Readout(const Scope& scope, const Embedding& embedding, const ReadoutShape& shape)
    : w_(&embedding.table()), b_(nullptr) {
  if (w_->role != Role::tied)
    w_ = &(scope / "weight").weight(Role::matrix, vocabulary(), shape.inputs);
  assert(w_->value.cols == shape.inputs);
  if (shape.bias == Bias::yes) b_ = &(scope / "bias").weight(Role::bias, 1, vocabulary());
  if (shape.copied_size > 0) W_k.emplace(scope / "copy", shape.copied_size, shape.inputs, Bias::no);
}

Var Readout::keys(Context& cx, Var source_states) const {
  return W_k ? tanh(cx, W_k->sum(cx, source_states)) : Var{};
}

Tensor Readout::loss(Context& cx, Var x, const Memory& source, Tensor sentences, Tensor targets,
                     CrossEntropy how) const {
  return softmax_loss(cx, x, softmax(source, sentences), targets, how);
}

Tensor Readout::log_probabilities(Context& cx, Var x, const Memory& source,
                                  Tensor sentences) const {
  return log_softmax(cx, x, softmax(source, sentences));
}

Softmax Readout::softmax(const Memory& source, Tensor sentences) const {
  return {w_, b_, {source.copy_keys, source.copies, source.spans, sentences, source.longest}};
}

}  // namespace regard
