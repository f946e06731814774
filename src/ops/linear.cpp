#include "ops/linear.h"

#include "ops/rows.h"

namespace regard {
namespace {

// Earlier time steps need dx, so it goes on the tape. The weights' gradients can be deferred.
void record_product(Context& cx, Tensor dy, Var x, const Weight& w, const Weight* b) {
  cx.on_backward([dy, dx = x.grad, &w](Backend& backend) {
    if (dx) backend.products->multiply_add(dx, dy, *w.backward);
  });
  cx.defer_gradient(w, dy, x.value);
  if (b != nullptr) cx.defer_gradient(*b, dy);
}

// False unless x is a state that siblings share.
bool multiply_for_siblings(Context& cx, Tensor y, Var x, const Weight& w, Tensor bias,
                           Write write) {
  if (!cx.siblings || !cx.siblings->share(x.value)) return false;
  const Arena::Mark start = cx.here();
  const Tensor states = gather(cx, x, cx.siblings->eldest).value;
  const Tensor places = cx.siblings->places;
  const auto timer = cx.operation("product");
  const Tensor products = cx.tensor(states.rows, y.cols);
  cx.backend().products->multiply(products, states, *w.forward, bias);
  for (int r = 0; r < y.rows; ++r)
    cx.backend().rows->copy(y.slice_rows(r, 1), products.slice_rows(places.index(r), 1), write);
  cx.rewind(start);
  return true;
}

void affine(Context& cx, Var y, Var x, const Weight& w, const Weight* b) {
  const Tensor bias = b != nullptr ? b->value : Tensor{};
  if (multiply_for_siblings(cx, y.value, x, w, bias, Write::assign)) return;
  const auto timer = cx.operation("product");
  assert(x.cols() == w.value.cols);
  cx.backend().products->multiply(y.value, x.value, *w.forward, bias);
  record_product(cx, y.grad, x, w, b);
}

}  // namespace

Var linear(Context& cx, Var x, const Weight& w, const Weight* b) {
  const Var y = cx.variable(x.rows(), w.value.rows);
  affine(cx, y, x, w, b);
  return y;
}

PreActivation weighted_sum(Context& cx, Var x, const Weight& w, const Weight* b) {
  const Tensor y = cx.tensor(x.rows(), w.value.rows);
  affine(cx, {y, y}, x, w, b);
  return {y};
}

PreActivation weighted_sum_of_tokens(Context& cx, Var x, Tensor tokens, const Weight& w,
                                     const Weight* b) {
  if (!w.lookup || !tokens || cx.recording()) return weighted_sum(cx, x, w, b);
  std::vector<int32_t> rare;
  for (int r = 0; r < tokens.rows; ++r) {
    if (tokens.index(r) >= w.lookup.rows) rare.push_back(r);
  }
  Tensor computed;
  if (!rare.empty()) computed = weighted_sum(cx, gather(cx, x, cx.indices(rare)), w, b).value;

  const auto timer = cx.operation("lookup");
  const Tensor y = cx.tensor(x.rows(), w.value.rows);
  for (int r = 0, next = 0; r < tokens.rows; ++r) {
    const int token = tokens.index(r);
    const Tensor known =
        token < w.lookup.rows ? w.lookup.slice_rows(token, 1) : computed.slice_rows(next++, 1);
    cx.backend().rows->copy(y.slice_rows(r, 1), known, Write::assign);
  }
  return {y};
}

PreActivation add_product(Context& cx, PreActivation sum, Var x, const Weight& w) {
  if (multiply_for_siblings(cx, sum.value, x, w, {}, Write::add)) return sum;
  const auto timer = cx.operation("product");
  assert(x.rows() == sum.value.rows && x.cols() == w.value.cols && sum.value.cols == w.value.rows);
  cx.backend().products->multiply_add(sum.value, x.value, *w.forward);
  record_product(cx, sum.value, x, w, nullptr);
  return sum;
}

PreActivation add(Context& cx, PreActivation sum, Var x) {
  const auto timer = cx.operation("add");
  cx.backend().rows->copy(sum.value, x.value, Write::add);
  cx.on_backward([=](Backend& backend) { backend.rows->copy(x.grad, sum.value, Write::add); });
  return sum;
}

}  // namespace regard
