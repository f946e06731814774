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

void Readout::narrow(Context& cx, VocabSubset& layer, const Candidates& candidates,
                     int width) const {
  std::vector<int32_t> rows(width, -1);
  std::vector<double> offsets(width, kImpossible);
  for (size_t i = 0; i < candidates.tokens.size() && candidates.tokens[i] < vocabulary(); ++i) {
    rows[i] = candidates.tokens[i];
    offsets[i] = candidates.offsets.empty() ? 0 : candidates.offsets[i];
  }
  layer.select(cx, *w_, b_, rows, offsets);
}

Tensor Readout::loss(Context& cx, Var x, const Memory& source, Tensor sentences, Tensor targets,
                     CrossEntropy how, const VocabSubset* layer) const {
  Softmax over = softmax(source, sentences);
  if (layer != nullptr) over = {&layer->w(), &layer->b(), over.source};
  return softmax_loss(cx, x, over, targets, how);
}

Tensor Readout::logits(Context& cx, Var x, const Memory& source, Tensor sentences,
                       std::span<const SubsetRows> parts) const {
  return regard::logits(cx, x, softmax(source, sentences), parts);
}

Softmax Readout::softmax(const Memory& source, Tensor sentences) const {
  return {w_, b_, {source.copy_keys, source.copies, source.spans, sentences, source.longest}};
}

}  // namespace regard
