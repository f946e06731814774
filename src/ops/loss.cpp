#include "ops/loss.h"

#include <algorithm>

namespace regard {

// The logits of a whole batch would be its largest tensor by far. So a chunk of rows goes forward
// and straight back while it is in cache, and the next chunk takes its place.
Tensor softmax_loss(Context& cx, Var x, const Weight& w, const Weight* b, Tensor targets,
                    CrossEntropy how) {
  constexpr int kMostRows = 256;
  Backend& backend = cx.backend();
  if (!cx.recording()) how.gradient_scale = 0;
  const int chunk_rows = divide_up(x.rows(), divide_up(x.rows(), kMostRows));
  const Tensor losses = cx.tensor(x.rows(), 2);
  const Tensor scratch = cx.tensor(chunk_rows, w.value.rows);
  for (int first = 0; first < x.rows(); first += chunk_rows) {
    const int count = std::min(chunk_rows, x.rows() - first);
    const Var chunk = x.slice_rows(first, count);
    const Tensor logits = scratch.slice_rows(0, count);
    backend.products->multiply(logits, chunk.value, *w.forward, b != nullptr ? b->value : Tensor{});
    backend.softmax->cross_entropy(losses.slice_rows(first, count), logits,
                                   targets.slice_rows(first, count), how);
    if (how.gradient_scale == 0) continue;
    const Factors use{.dy = logits, .x = chunk.value};
    backend.products->multiply_add(chunk.grad, use.dy, *w.backward);
    backend.products->add_weight_gradient(w.grad, {&use, 1});
    if (b != nullptr) backend.rows->add_row_sum(b->grad, use.dy);
  }
  return losses;
}

}  // namespace regard
