#include "backend/cpu/groups/kernel_queue.h"

#include <stdexcept>

namespace regard::cpu {
namespace {

int rows_in(Tensor x) { return x.rows; }
int rows_in(Var x) { return x.rows(); }
int rows_in(const AttentionStep& step) { return step.query.rows(); }

// What some rows have of each kind of argument.
Tensor cut(Tensor x, RowRange own) { return x.slice_rows(own.first, own.count); }
Var cut(Var x, RowRange own) { return x.slice_rows(own.first, own.count); }
Write cut(Write write, RowRange /*own*/) { return write; }
double cut(double factor, RowRange /*own*/) { return factor; }
DropoutMask cut(const DropoutMask& mask, RowRange own) {
  return {cut(mask.row_keys, own), mask.key, mask.rate};
}
Normalization cut(const Normalization& norm, RowRange own) {
  return {cut(norm.u, own), norm.gain, norm.bias, cut(norm.scales, own), cut(norm.x, own)};
}
AttentionStep cut(AttentionStep step, RowRange own) {
  for (Var* x : {&step.query, &step.u, &step.context}) *x = cut(*x, own);
  for (Tensor* x : {&step.sentences, &step.weights, &step.extents, &step.probs, &step.dlog})
    *x = cut(*x, own);
  return step;
}

[[noreturn]] void cannot_queue() {
  throw std::logic_error("this kernel has no place in a time loop");
}

template <class Kernels, std::unique_ptr<Kernels> Backend::*kFamily>
class Queued : public Kernels {
 public:
  explicit Queued(KernelQueue& queue) : queue_(&queue) {}

 protected:
  using Base = Kernels;

  void add(auto kernel, const auto& first, const auto&... others) {
    queue_->push_back({rows_in(first), false, [=](Backend& backend, RowRange own) {
                         (*(backend.*kFamily).*kernel)(cut(first, own), cut(others, own)...);
                       }});
  }

  KernelQueue* queue_;
};

struct QueuedProducts final : Queued<MatmulKernels, &Backend::products> {
  using Queued::Queued;

  void multiply(Tensor y, Tensor x, const PackedMatrix& w, Tensor bias) override {
    queue_->push_back({y.rows, true, [=, &w](Backend& backend, RowRange own) {
                         backend.products->multiply(cut(y, own), cut(x, own), w, bias);
                       }});
  }
  void multiply_add(Tensor y, Tensor x, const PackedMatrix& w) override {
    queue_->push_back({y.rows, true, [=, &w](Backend& backend, RowRange own) {
                         backend.products->multiply_add(cut(y, own), cut(x, own), w);
                       }});
  }
  void pack(std::unique_ptr<PackedMatrix>& /*packed*/, Tensor /*weight*/, Pass /*pass*/) override {
    cannot_queue();
  }
  void add_weight_gradient(Tensor /*dw*/, std::span<const WeightGradTerm> /*uses*/) override {
    cannot_queue();
  }
};

struct QueuedRows final : Queued<RowKernels, &Backend::rows> {
  using Queued::Queued;

  void zero(Tensor y) override { add(&Base::zero, y); }
  void copy(Tensor y, Tensor x, Write write) override { add(&Base::copy, y, x, write); }
  void add_scaled(Tensor y, Tensor x, double factor) override {
    add(&Base::add_scaled, y, x, factor);
  }
  void dropout(Tensor y, Tensor x, const DropoutMask& mask, Write write) override {
    add(&Base::dropout, y, x, mask, write);
  }
  void gather(Tensor /*y*/, Tensor /*x*/, Tensor /*index*/) override { cannot_queue(); }
  void scatter_add(Tensor /*y*/, Tensor /*x*/, Tensor /*index*/) override { cannot_queue(); }
  void add_row_sum(Tensor /*y*/, Tensor /*x*/) override { cannot_queue(); }
};

struct QueuedCells final : Queued<CellKernels, &Backend::cells> {
  using Queued::Queued;

  void tanh(Tensor y, Tensor u) override { add(&Base::tanh, y, u); }
  void tanh_backward(Var y, Tensor u) override { add(&Base::tanh_backward, y, u); }
  void relu(Tensor y, Tensor u) override { add(&Base::relu, y, u); }
  void relu_backward(Var y, Tensor u) override { add(&Base::relu_backward, y, u); }
  void maxout(Tensor y, Tensor u) override { add(&Base::maxout, y, u); }
  void maxout_backward(Var y, Tensor u) override { add(&Base::maxout_backward, y, u); }
  void normalize(Tensor y, const Normalization& norm) override { add(&Base::normalize, y, norm); }
  void normalize_backward(Tensor dgain, Tensor dy, const Normalization& norm) override {
    add(&Base::normalize_backward, dgain, dy, norm);
  }
  void lstm(Tensor h, Tensor m, Tensor gates, Tensor previous_m) override {
    add(&Base::lstm, h, m, gates, previous_m);
  }
  void lstm_backward(Var h, Var m, Tensor gates, Var previous_m) override {
    add(&Base::lstm_backward, h, m, gates, previous_m);
  }
  void ssru(Tensor h, Tensor m, Tensor gates, Tensor previous_m) override {
    add(&Base::ssru, h, m, gates, previous_m);
  }
  void ssru_backward(Var h, Var m, Tensor gates, Var previous_m) override {
    add(&Base::ssru_backward, h, m, gates, previous_m);
  }
  void gate(Tensor y, Tensor r, Tensor x) override { add(&Base::gate, y, r, x); }
  void gate_backward(Var y, Tensor r, Var x) override { add(&Base::gate_backward, y, r, x); }
  void scalar_gate(Tensor y, Tensor r, Tensor x) override { add(&Base::scalar_gate, y, r, x); }
  void scalar_gate_backward(Var y, Tensor r, Var x) override {
    add(&Base::scalar_gate_backward, y, r, x);
  }
  void gru_update(Tensor h, Tensor z, Tensor candidate, Tensor previous) override {
    add(&Base::gru_update, h, z, candidate, previous);
  }
  void blend_backward(Var h, Tensor z, Tensor candidate, Var previous) override {
    add(&Base::blend_backward, h, z, candidate, previous);
  }
};

// A row attends to the same sentence at every step, so no two groups add to one gradient.
struct QueuedAttention final : Queued<AttentionKernels, &Backend::attention> {
  using Queued::Queued;

  void attend(const AttentionStep& step) override { add(&Base::attend, step); }
  void attend_backward(const AttentionStep& step, Tensor dv) override {
    add(&Base::attend_backward, step, dv);
  }
  void guide(Var /*u*/, Tensor /*places*/, double /*scale*/) override { cannot_queue(); }
  void guided_alignment_grad(Tensor /*dlog*/, Tensor /*extents*/, Tensor /*positions*/,
                             double /*scale*/) override {
    cannot_queue();
  }
};

}  // namespace

Backend make_queueing_backend(KernelQueue& queue) {
  return {.products = std::make_unique<QueuedProducts>(queue),
          .rows = std::make_unique<QueuedRows>(queue),
          .cells = std::make_unique<QueuedCells>(queue),
          .attention = std::make_unique<QueuedAttention>(queue)};
}

}  // namespace regard::cpu
