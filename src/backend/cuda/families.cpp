// The kernel interface, in terms of the kernels in kernels/.
#include "backend/cuda/queue.h"

namespace regard::cuda {
namespace {

template <class Family>
class Queued : public Family {
 public:
  explicit Queued(Queue& to) : queue(to) {}

 protected:
  Groups group_by(Tensor index) {
    const Groups groups{index, queue.scratch(index.rows, 1, DType::i32),
                        queue.scratch(index.rows, 2, DType::i32)};
    queue.run(groups);
    return groups;
  }

  Queue& queue;
};

class Rows final : public Queued<RowKernels> {
  using Queued::Queued;

  void zero(Tensor y) override { queue.each(y, Zero{y}); }
  void copy(Tensor y, Tensor x, Write write) override { queue.each(y, Copy{y, x, write}); }
  void add_scaled(Tensor y, Tensor x, double factor) override {
    queue.each(y, AddScaled{y, x, static_cast<float>(factor)});
  }
  void gather(Tensor y, Tensor x, Tensor index) override { queue.each(y, Gather{y, x, index}); }
  void scatter_add(Tensor y, Tensor x, Tensor index) override {
    queue.each(x, ScatterAdd{y, x, group_by(index)});
  }

  void add_row_sum(Tensor y, Tensor x) override {
    while (x.rows > SumBands::kRows) {
      const Tensor bands = queue.scratch(divide_up(x.rows, SumBands::kRows), x.cols);
      queue.each(bands, SumBands{bands, x, Write::assign});
      x = bands;
    }
    if (x.rows > 0) queue.each(y, SumBands{y, x, Write::add});
  }

  void dropout(Tensor y, Tensor x, const DropoutMask& mask, Write write) override {
    queue.each(
        y, Dropout{y, x, mask, mask.threshold(), static_cast<float>(1 / (1 - mask.rate)), write});
  }
};

class Cells final : public Queued<CellKernels> {
  using Queued::Queued;

  void tanh(Tensor y, Tensor u) override { queue.each(y, Tanh{y, u}); }
  void tanh_backward(Var y, Tensor u) override { queue.each(u, TanhBackward{y, u}); }

  void relu(Tensor y, Tensor u) override { queue.each(y, Relu{y, u}); }
  void relu_backward(Var y, Tensor u) override { queue.each(u, ReluBackward{y, u}); }

  void maxout(Tensor y, Tensor u) override { queue.each(y, Maxout{y, u}); }
  void maxout_backward(Var y, Tensor u) override { queue.each(y.grad, MaxoutBackward{y.grad, u}); }

  void normalize(Tensor y, const Normalization& norm) override { queue.run(Normalize{y, norm}); }
  void normalize_backward(Tensor dgain, Tensor dy, const Normalization& norm) override {
    queue.run(NormalizeBackward{dgain, dy, norm});
  }

  void lstm(Tensor h, Tensor m, Tensor gates, Tensor previous_m) override {
    queue.each(h, Lstm{h, m, gates, previous_m});
  }
  void lstm_backward(Var h, Var m, Tensor gates, Var previous_m) override {
    queue.each(h.grad, LstmBackward{h.grad, m, gates, previous_m});
  }

  void ssru(Tensor h, Tensor m, Tensor gates, Tensor previous_m) override {
    queue.each(h, Ssru{h, m, gates, previous_m});
  }
  void ssru_backward(Var h, Var m, Tensor gates, Var previous_m) override {
    queue.each(h.grad, SsruBackward{h.grad, m, gates, previous_m});
  }

  void gate(Tensor y, Tensor r, Tensor x) override { queue.each(y, Gate{y, r, x}); }
  void gate_backward(Var y, Tensor r, Var x) override { queue.each(r, GateBackward{y.grad, r, x}); }

  void scalar_gate(Tensor y, Tensor r, Tensor x) override { queue.each(y, ScalarGate{y, r, x}); }
  void scalar_gate_backward(Var y, Tensor r, Var x) override {
    queue.run(ScalarGateBackward{y.grad, r, x});
  }

  void gru_update(Tensor h, Tensor z, Tensor candidate, Tensor previous) override {
    queue.each(h, Blend{h, z, candidate, previous});
  }
  void blend_backward(Var h, Tensor z, Tensor candidate, Var previous) override {
    queue.each(z, BlendBackward{h.grad, z, candidate, previous});
  }
};

class Attention final : public Queued<AttentionKernels> {
  using Queued::Queued;

  void attend(const AttentionStep& step) override {
    queue.run(Attend{step, queue.scratch(step.weights.rows, step.weights.cols)});
  }
  void attend_backward(const AttentionStep& step, Tensor dv) override {
    queue.run(AttendBackward{step, dv, queue.scratch(step.weights.rows, step.weights.cols)});
  }
  void guide(Var u, Tensor places, double scale) override {
    queue.each(places, Guide{u, places, static_cast<float>(scale)});
  }
  void guided_alignment_grad(Tensor dlog, Tensor extents, Tensor positions, double scale) override {
    queue.each(dlog, Pull{dlog, extents, positions, static_cast<float>(scale)});
  }
};

class Heads final : public Queued<HeadKernels> {
  using Queued::Queued;

  void attend(const HeadAttention& step) override { queue.run(AttendHeads{step, for_each(step)}); }
  void attend_backward(const HeadAttention& step) override {
    queue.run(AttendHeadsBackward{step, for_each(step), for_each(step)});
  }

  Tensor for_each(const HeadAttention& step) {
    return queue.scratch(step.queries.rows(), step.heads);
  }
};

class Softmax final : public Queued<SoftmaxKernels> {
  using Queued::Queued;

  void cross_entropy(Tensor losses, Tensor logits, Tensor targets, CrossEntropy how) override {
    queue.run(Loss{losses, logits, targets, static_cast<float>(how.smoothing),
                   static_cast<float>(how.gradient_scale),
                   how.vocabulary > 0 ? how.vocabulary : logits.cols});
  }

  void log_softmax(Tensor logits) override { queue.run(LogSoftmax{logits}); }

  void mix(Tensor y, std::span<const Tensor> members, Mixture mixture) override {
    if (members.size() == 1) queue.each(y, Copy{y, members[0], Write::assign});
    for (size_t i = 1; i < members.size(); ++i) {
      const auto count = static_cast<float>(i + 1 == members.size() ? members.size() : 1);
      queue.each(y, Mix{y, i == 1 ? members[0] : y, members[i], mixture, count});
    }
  }

  void bar(Tensor scores, Tensor columns) override {
    queue.each(scores.rows, columns.rows, Bar{scores, columns});
  }
  void top_k(Tensor best, Tensor columns, Tensor scores) override {
    queue.run(TopK{best, columns, scores});
  }
};

class Copying final : public Queued<CopyKernels> {
  using Queued::Queued;

  void merge(Tensor logits, const CopyStep& step) override { queue.run(Merge{logits, step}); }
  void merge_backward(Tensor dlogits, const CopyStep& step) override {
    queue.run(MergeBackward{dlogits, step});
    queue.each(step.x.value, CopyKeysBackward{step, group_by(step.sentences)});
  }
};

class Updates final : public Queued<UpdateKernels> {
  using Queued::Queued;

  void sum_squares(Tensor sum, Tensor x) override {
    const Tensor sums = queue.scratch(1, divide_up(x.cols, SumSquares::kStretch), DType::f64);
    queue.run(SumSquares{sums, x});
    queue.run(Total{sum, sums});
  }

  void sgd(const Update& update) override { descend(update, SgdRule{}); }

  void adam(const Update& update, const Adam& adam) override {
    const auto unbias = [&](double beta) {
      return static_cast<float>(1 / (1 - std::pow(beta, adam.step)));
    };
    descend(update,
            AdamRule{adam.m, adam.v, RunningMean(adam.beta1), RunningMean(adam.beta2),
                     unbias(adam.beta1), unbias(adam.beta2), static_cast<float>(adam.epsilon)});
  }

  void adadelta(const Update& update, const Adadelta& adadelta) override {
    descend(update, AdadeltaRule{adadelta.squared_gradients, adadelta.squared_steps,
                                 RunningMean(adadelta.rho), static_cast<float>(adadelta.epsilon)});
  }

  template <class Rule>
  void descend(const Update& update, const Rule& rule) {
    const Tensor scale = queue.scratch(1, 1);
    queue.each(scale, ClippingScale{scale, update});
    queue.each(update.weights, Descend<Rule>{update.weights, update.gradients, scale,
                                             static_cast<float>(update.rate),
                                             static_cast<float>(update.kept), update.lazy, rule});
  }
};

}  // namespace

void add_kernels(Backend& backend, Queue& queue) {
  backend.rows = std::make_unique<Rows>(queue);
  backend.cells = std::make_unique<Cells>(queue);
  backend.attention = std::make_unique<Attention>(queue);
  backend.heads = std::make_unique<Heads>(queue);
  backend.softmax = std::make_unique<Softmax>(queue);
  backend.copying = std::make_unique<Copying>(queue);
  backend.updates = std::make_unique<Updates>(queue);
}

}  // namespace regard::cuda
