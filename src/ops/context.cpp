#include "ops/context.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace regard {

void Context::begin(bool recording, std::optional<Random> noise) {
  backend_ = whole_;
  siblings.reset();
  recording_ = recording;
  noise_ = noise;
  backend_->products->set_training(recording);
  tape_.clear();
  deferred_.clear();
  arena_.reset();
  closures_.reset();
}

void Context::switch_queueing() {
  if (std::exchange(backend_, whole_) != whole_) return whole_->groups->run();
  backend_ = &whole_->groups->begin();
}

Tensor Context::indices(std::span<const int32_t> values, int cols) {
  const Tensor made = index_tensor(static_cast<int>(values.size()) / cols, cols);
  upload(made, values);
  return made;
}

Tensor Context::dense_tensor(int rows, int cols) {
  const DType type = backend_->real;
  return {
      arena_.allocate(size_of(type) * rows * cols), rows, cols, cols, type, backend_->device.get()};
}

Var Context::variable(int rows, int cols) {
  Var made{tensor(rows, cols)};
  if (recording_) {
    made.grad = tensor(rows, cols);
    backend_->rows->zero(made.grad);
  }
  return made;
}

void Context::defer_gradient(const Weight& weight, Tensor dy, Tensor x) {
  if (recording_) deferred_.push_back({&weight, deferred_.size(), {dy, x}});
}

void Context::backward() {
  Profile* profile = backend_->profile.get();
  for (; !tape_.empty(); tape_.pop_back()) {
    if (tape_.back().step == nullptr) {
      switch_queueing();
      continue;
    }
    const Profile::Timer timer(profile, tape_.back().operation, Profile::Way::backward);
    tape_.back().run(tape_.back().step, *backend_);
  }

  std::sort(deferred_.begin(), deferred_.end(), [](const Deferred& a, const Deferred& b) {
    return std::tie(a.weight->grad.data, a.order) < std::tie(b.weight->grad.data, b.order);
  });
  for (auto use = deferred_.begin(); use != deferred_.end();) {
    const Weight& weight = *use->weight;
    const Profile::Timer timer(profile, weight.is_vector() ? "bias gradient" : "weight gradient",
                               Profile::Way::backward);
    uses_.clear();
    for (; use != deferred_.end() && use->weight == &weight; ++use) uses_.push_back(use->factors);
    if (weight.is_vector()) {
      for (const WeightGradTerm& factors : uses_)
        backend_->rows->add_row_sum(weight.grad, factors.dy);
    } else {
      backend_->products->add_weight_gradient(weight.grad, uses_);
    }
  }
  deferred_.clear();
}

}  // namespace regard
