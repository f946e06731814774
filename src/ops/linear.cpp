#include "ops/linear.h"

namespace regard {
namespace {

// The recurrence waits for dx, so it goes on the tape. Nothing waits for the weights' gradients.
void record_product(Context& cx, Tensor dy, Var x, const Weight& w, const Weight* b) {
  cx.on_backward([dy, dx = x.grad, &w](Backend& backend) {
    backend.products->multiply_add(dx, dy, *w.backward);
  });
  cx.defer_gradient(w, dy, x.value);
  if (b != nullptr) cx.defer_gradient(*b, dy);
}

void affine(Context& cx, Var y, Var x, const Weight& w, const Weight* b) {
  assert(x.cols() == w.value.cols);
  cx.backend().products->multiply(y.value, x.value, *w.forward, b != nullptr ? b->value : Tensor{});
  record_product(cx, y.grad, x, w, b);
}

}  // namespace

Var linear(Context& cx, Var x, const Weight& w, const Weight* b) {
  const Var y = cx.variable(x.rows(), w.value.rows);
  affine(cx, y, x, w, b);
  return y;
}

Sum weighted_sum(Context& cx, Var x, const Weight& w, const Weight* b) {
  const Tensor y = cx.tensor(x.rows(), w.value.rows);
  affine(cx, {y, y}, x, w, b);
  return {y};
}

Sum add_product(Context& cx, Sum sum, Var x, const Weight& w) {
  assert(x.rows() == sum.value.rows && x.cols() == w.value.cols && sum.value.cols == w.value.rows);
  cx.backend().products->multiply_add(sum.value, x.value, *w.forward);
  record_product(cx, sum.value, x, w, nullptr);
  return sum;
}

Sum add(Context& cx, Sum sum, Var x) {
  cx.backend().rows->copy(sum.value, x.value, Write::add);
  cx.on_backward([=](Backend& backend) { backend.rows->copy(x.grad, sum.value, Write::add); });
  return sum;
}

}  // namespace regard
