#include "train/optimizer.h"

#include <algorithm>
#include <cmath>

#include "models/model.h"

namespace regard {

double default_rate(OptimizerKind kind) { return kind == OptimizerKind::adam ? 0.002 : 1; }

Optimizer::Optimizer(Backend& backend, Weights& weights, OptimizerKind kind, double clip)
    : backend_(&backend), weights_(&weights), kind_(kind), clip_(clip) {
  weights.allocate_gradients();
  weights.pack(backend);
  for (int i = 0; i < 2 && kind != OptimizerKind::sgd; ++i) {
    means_.emplace_back(weights.values().cols, backend.real);
  }
}

bool Optimizer::update(int64_t step, double rate) {
  if (!is_finite(weights_->gradients())) return false;
  const Update update{weights_->values(), weights_->gradients(), squared_norm_.tensor(), clip_,
                      rate};
  switch (kind_) {
    case OptimizerKind::sgd:
      backend_->updates->sgd(update);
      break;
    case OptimizerKind::adam:
      backend_->updates->adam(update, {.m = means_[0].tensor(),
                                       .v = means_[1].tensor(),
                                       .beta1 = 0.9,
                                       .beta2 = 0.999,
                                       .epsilon = 1e-8,
                                       .step = static_cast<double>(step)});
      break;
    case OptimizerKind::adadelta:  // Bahdanau et al. (2015), appendix B.2
      backend_->updates->adadelta(update, {.squared_gradients = means_[0].tensor(),
                                           .squared_steps = means_[1].tensor(),
                                           .rho = 0.95,
                                           .epsilon = 1e-6});
      break;
  }
  weights_->pack(*backend_);
  return true;
}

bool Optimizer::weights_are_finite() { return is_finite(weights_->values()); }

// Leaves the block's squared norm behind.
bool Optimizer::is_finite(Tensor block) {
  backend_->updates->sum_squares(squared_norm_.tensor(), block);
  return std::isfinite(download<double>(squared_norm_.tensor()).front());
}

// Each mean is stored weight by weight, so a checkpoint does not depend on the block's layout.
std::vector<StoredTensor> Optimizer::state() const {
  std::vector<StoredTensor> tensors;
  for (size_t i = 0; i < means_.size(); ++i) {
    for (const Weight& weight : weights_->all()) {
      tensors.push_back({"optimizer." + std::to_string(i) + '.' + weight.name,
                         StoredType::f32,
                         {weight.value.rows, weight.value.cols},
                         means_[i].bytes().subspan(weight.value.data - weights_->values().data,
                                                   weight.value.size() * sizeof(float))});
    }
  }
  return tensors;
}

void Optimizer::restore(const SafetensorsFile& checkpoint) {
  for (const StoredTensor& own : state()) {
    const std::span<const std::byte> saved = read_tensor(checkpoint, own);
    std::copy(saved.begin(), saved.end(), const_cast<std::byte*>(own.bytes.data()));
  }
}

}  // namespace regard
