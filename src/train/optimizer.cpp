#include "train/optimizer.h"

#include <algorithm>
#include <limits>

#include "model_file/model_file.h"

namespace regard {

double default_rate(OptimizerKind kind) { return kind == OptimizerKind::adam ? 0.002 : 1; }

Optimizer::Optimizer(Backend& backend, Weights& weights, const Hyperparameters& hyper)
    : backend_(&backend),
      weights_(&weights),
      kind_(hyper.optimizer),
      clip_(hyper.clip),
      lazy_(hyper.lazy_updates) {
  weights.allocate_gradients();
  weights.pack(backend);
  for (const Weight& weight : weights.all()) {
    auto* forward = dynamic_cast<BandedMatrix*>(weight.forward.get());
    auto* backward = dynamic_cast<BandedMatrix*>(weight.backward.get());
    if (forward != nullptr) repackings_.push_back({weight.value, forward, backward});
  }
  squared_norm_.send_to(backend.device.get());
  for (int i = 0; i < 2 && kind_ != OptimizerKind::sgd; ++i) {
    moments_.emplace_back(weights.values().cols, backend.real).send_to(backend.device.get());
  }
}

Download<double> Optimizer::update(int64_t step, double rate) {
  const Profile::Timer timer(backend_->profile.get(), "update and packing");
  backend_->updates->sum_squares(squared_norm_.tensor(), weights_->gradients());
  const Update update{weights_->values(),
                      weights_->gradients(),
                      squared_norm_.tensor(),
                      clip_,
                      rate,
                      repackings_,
                      lazy_};
  switch (kind_) {
    case OptimizerKind::sgd:
      backend_->updates->sgd(update);
      break;
    case OptimizerKind::adam:
      backend_->updates->adam(update, {.m = moments_[0].tensor(),
                                       .v = moments_[1].tensor(),
                                       .beta1 = 0.9,
                                       .beta2 = 0.999,
                                       .epsilon = 1e-8,
                                       .step = static_cast<double>(step)});
      break;
    case OptimizerKind::adadelta:  // Bahdanau et al. (2015), appendix B.2
      backend_->updates->adadelta(update, {.squared_gradients = moments_[0].tensor(),
                                           .squared_steps = moments_[1].tensor(),
                                           .rho = 0.95,
                                           .epsilon = 1e-6});
      break;
  }
  if (repackings_.empty()) weights_->pack(*backend_);
  return Download<double>(squared_norm_.tensor());
}

bool Optimizer::weights_are_finite() {
  backend_->updates->sum_squares(squared_norm_.tensor(), weights_->values());
  return download<double>(squared_norm_.tensor()).front() <= std::numeric_limits<float>::max();
}

// Each mean is stored weight by weight, so a checkpoint does not depend on the block's layout.
std::vector<StoredTensor> Optimizer::state() const {
  std::vector<StoredTensor> tensors;
  for (size_t i = 0; i < moments_.size(); ++i) {
    const std::span<std::byte> mean = moments_[i].fetch();
    for (const Weight& weight : weights_->all()) {
      tensors.push_back({"optimizer." + std::to_string(i) + '.' + weight.name,
                         StoredType::f32,
                         {weight.value.rows, weight.value.cols},
                         weights_->part_of(mean, weight)});
    }
  }
  return tensors;
}

void Optimizer::restore(const SafetensorsFile& checkpoint) {
  for (const StoredTensor& own : state()) {
    const std::span<const std::byte> saved = read_tensor(checkpoint, own);
    std::copy(saved.begin(), saved.end(), const_cast<std::byte*>(own.bytes.data()));
  }
  for (Block& mean : moments_) mean.send_to(backend_->device.get());
}

}  // namespace regard
