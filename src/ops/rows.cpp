#include "ops/rows.h"

namespace regard {
namespace {

void copy_into(Context& cx, Var place, Var x, Write write = Write::assign) {
  const auto timer = cx.operation("copy");
  cx.backend().rows->copy(place.value, x.value, write);
  cx.on_backward([=](Backend& backend) { backend.rows->copy(x.grad, place.grad, Write::add); });
}

std::optional<DropoutMask> mask_for(const Context& cx, double rate, uint64_t site,
                                    Tensor row_seeds) {
  const std::optional<Random>& noise = cx.noise();
  if (rate == 0 || !noise) return std::nullopt;
  return DropoutMask{row_seeds, static_cast<uint32_t>(noise->at(site).bits()), rate};
}

}  // namespace

Var zeros(Context& cx, int rows, int cols) {
  const Var y = cx.variable(rows, cols);
  cx.backend().rows->zero(y.value);
  return y;
}

Var gather(Context& cx, Var x, Tensor index) {
  const auto timer = cx.operation("gather");
  const Var y = cx.variable(index.rows, x.cols());
  cx.backend().rows->gather(y.value, x.value, index);
  if (x.grad)
    cx.on_backward([=](Backend& backend) { backend.rows->scatter_add(x.grad, y.grad, index); });
  return y;
}

Var inherit(Context& cx, Var state, Tensor parents) {
  const Var y = gather(cx, state, parents);
  if (cx.siblings) cx.siblings->states.push_back(y.value.data);
  return y;
}

Var embed(Context& cx, const Weight& table, Tensor tokens) {
  return gather(cx, {table.value, table.grad}, tokens);
}

PreActivation gathered_sum(Context& cx, PreActivation sum, Var x, Tensor index) {
  const auto timer = cx.operation("gather");
  const Tensor rows = cx.tensor(index.rows, x.cols());
  cx.backend().rows->gather(rows, x.value, index);
  if (sum.value) cx.backend().rows->copy(sum.value, rows, Write::add);
  const Tensor y = sum.value ? sum.value : rows;
  cx.on_backward([=](Backend& backend) { backend.rows->scatter_add(x.grad, y, index); });
  return {y};
}

Var sum_groups(Context& cx, Var x, Tensor group, int groups) {
  const Var y = zeros(cx, groups, x.cols());
  const auto timer = cx.operation("gather");
  cx.backend().rows->scatter_add(y.value, x.value, group);
  const Tensor spread = cx.recording() ? cx.tensor(x.rows(), x.cols()) : Tensor{};
  cx.on_backward([=](Backend& backend) {
    backend.rows->gather(spread, y.grad, group);
    backend.rows->copy(x.grad, spread, Write::add);
  });
  return y;
}

Var sum(Context& cx, Var a, Var b) {
  const Var y = cx.variable(a.rows(), a.cols());
  copy_into(cx, y, a);
  copy_into(cx, y, b, Write::add);
  return y;
}

Var add_scaled(Context& cx, Var x, double factor, Var more) {
  const auto timer = cx.operation("add");
  cx.backend().rows->add_scaled(x.value, more.value, factor);
  cx.on_backward([=](Backend& backend) { backend.rows->add_scaled(more.grad, x.grad, factor); });
  return x;
}

Var add_residual(Context& cx, Var x, PreActivation more) {
  const auto timer = cx.operation("add");
  cx.backend().rows->copy(x.value, more.value, Write::add);
  cx.on_backward([=](Backend& backend) { backend.rows->copy(more.value, x.grad, Write::assign); });
  return x;
}

PreActivation as_sum(Context& cx, Var x) {
  const Tensor copy = cx.tensor(x.rows(), x.cols());
  copy_into(cx, {copy, copy}, x);
  return {copy};
}

Var stack(Context& cx, std::span<const Var> parts) {
  if (parts.size() == 1) return parts.front();
  int rows = 0;
  for (const Var& part : parts) rows += part.rows();
  const Var y = cx.variable(rows, parts.front().cols());
  int first = 0;
  for (const Var& part : parts) {
    copy_into(cx, y.slice_rows(first, part.rows()), part);
    first += part.rows();
  }
  return y;
}

Var join(Context& cx, Var a, Var b) {
  const Var y = cx.variable(a.rows(), a.cols() + b.cols());
  copy_into(cx, y.slice_cols(0, a.cols()), a);
  copy_into(cx, y.slice_cols(a.cols(), b.cols()), b);
  return y;
}

Var dropout(Context& cx, Var x, double rate, uint64_t site, Tensor row_seeds) {
  const std::optional<DropoutMask> wanted = mask_for(cx, rate, site, row_seeds);
  if (!wanted) return x;
  const auto timer = cx.operation("dropout");
  const Var y = cx.variable(x.rows(), x.cols());
  cx.backend().rows->dropout(y.value, x.value, *wanted, Write::assign);
  cx.on_backward([=, mask = *wanted](Backend& backend) {
    backend.rows->dropout(x.grad, y.grad, mask, Write::add);
  });
  return y;
}

PreActivation dropout(Context& cx, PreActivation u, double rate, uint64_t site, Tensor row_seeds) {
  const std::optional<DropoutMask> wanted = mask_for(cx, rate, site, row_seeds);
  if (!wanted) return u;
  const auto timer = cx.operation("dropout");
  const auto drop = [=, mask = *wanted](Backend& backend) {
    backend.rows->dropout(u.value, u.value, mask, Write::assign);
  };
  drop(cx.backend());
  cx.on_backward(drop);
  return u;
}

}  // namespace regard
