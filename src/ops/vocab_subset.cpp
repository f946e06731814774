#include "ops/vocab_subset.h"

namespace regard {
namespace {

Tensor as_column(Tensor row) { return {row.data, row.cols, 1, 1, row.type, row.device}; }

}  // namespace

void VocabSubset::select(Context& cx, const Weight& w, const Weight* b,
                         std::span<const int32_t> rows, std::span<const double> offsets) {
  const auto timer = cx.operation("choosing outputs");
  Backend& backend = cx.backend();
  const Tensor index = cx.indices(rows);
  if (w_.value.rows != index.rows) w_ = {};
  if (w.value.type == DType::i8) {
    w_.value = {.rows = index.rows, .cols = w.value.cols};
    backend.products->pack_int8_rows(w_.forward, w.value, index);
  } else {
    w_.value = cx.dense_tensor(index.rows, w.value.cols);
    backend.rows->gather(w_.value, w.value, index);
    backend.products->pack(w_.forward, w_.value, Pass::forward);
  }

  const Var bias = cx.variable(1, index.rows);
  b_.value = bias.value;
  b_.grad = bias.grad;
  upload(bias.value, offsets);
  if (b != nullptr) {
    const Tensor own = cx.tensor(1, index.rows);
    backend.rows->gather(as_column(own), as_column(b->value), index);
    backend.rows->copy(bias.value, own, Write::add);
  }
  if (!cx.recording()) return;

  backend.products->pack(w_.backward, w_.value, Pass::backward);
  w_.grad = cx.dense_tensor(index.rows, w.value.cols);
  backend.rows->zero(w_.grad);
  cx.on_backward([&w, b, index, dw = w_.grad, db = bias.grad](Backend& later) {
    later.rows->scatter_add(w.grad, dw, index);
    if (b != nullptr) later.rows->scatter_add(as_column(b->grad), as_column(db), index);
  });
}

}  // namespace regard
