#include "train/optimizers/optimizer.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "model_file/model_file.h"
#include "nn/balance.h"

namespace regard {
namespace {

constexpr double kSoapBeta2 = 0.99;  // its bases keep moving, so old squares say less

}  // namespace

double default_rate(OptimizerKind kind) { return is_adam_or_soap(kind) ? 0.002 : 1; }

Optimizer::Optimizer(Backend& backend, Weights& weights, const Hyperparameters& hyper)
    : backend_(&backend),
      weights_(&weights),
      kind_(hyper.optimizer),
      clip_(hyper.clip),
      beta2_(hyper.adam_beta2),
      lazy_(hyper.lazy_updates),
      soap_(backend) {
  weights.allocate_gradients();
  weights.pack(backend);
  for (const Weight& weight : weights.all()) {
    const double rate = hyper.balance ? balance_of(weights, weight).rate : 1;
    const double decay = weight.is_vector() ? 0 : hyper.weight_decay;
    const bool turns = kind_ == OptimizerKind::soap && Soap::suits(weight) &&
                       (!lazy_ || weight.role != Role::tied);
    const Group* last = groups_.empty() ? nullptr : &groups_.back();
    if (last == nullptr || turns || last->turned || last->rate != rate || last->decay != decay)
      groups_.push_back({last != nullptr ? last->first + last->count : 0, 0, rate, decay});
    if (turns) groups_.back().turned = soap_.take_on(weight);
    groups_.back().count += static_cast<int>(Weights::aligned_size(weight));
    auto* forward = dynamic_cast<BandedMatrix*>(weight.forward.get());
    auto* backward = dynamic_cast<BandedMatrix*>(weight.backward.get());
    if (forward == nullptr) continue;
    groups_.back().repackings.push_back({weight.value, forward, backward});
    repacks_ = true;
  }
  squared_norm_.send_to(backend.device.get());
  for (int i = 0; i < 2 && kind_ != OptimizerKind::sgd; ++i) {
    moments_.emplace_back(weights.values().cols, backend.real).send_to(backend.device.get());
  }
}

Download<double> Optimizer::update(int64_t step, double rate) {
  const Profile::Timer timer(backend_->profile.get(), "update and packing");
  backend_->updates->sum_squares(squared_norm_.tensor(), weights_->gradients());
  for (const Group& group : groups_) move(group, step, rate);
  if (!repacks_) weights_->pack(*backend_);
  return Download<double>(squared_norm_.tensor());
}

void Optimizer::move(const Group& group, int64_t step, double rate) {
  const auto part = [&](Tensor block) { return block.slice_cols(group.first, group.count); };
  Update update{part(weights_->values()),
                part(weights_->gradients()),
                squared_norm_.tensor(),
                clip_,
                rate * group.rate,
                group.repackings,
                lazy_,
                1 - rate * group.decay};  // Loshchilov and Hutter (2019)
  switch (kind_) {
    case OptimizerKind::sgd:
      backend_->updates->sgd(update);
      break;
    case OptimizerKind::adam:
    case OptimizerKind::soap: {
      const Adam adam{.m = part(moments_[0].tensor()),
                      .v = part(moments_[1].tensor()),
                      .beta1 = 0.9,
                      .beta2 = group.turned ? kSoapBeta2 : beta2_,
                      .epsilon = 1e-8,
                      .step = static_cast<double>(step)};
      if (!group.turned) return backend_->updates->adam(update, adam);
      soap_.set_direction(*group.turned, update, adam);
      update.clip = 0;
      backend_->updates->sgd(update);
      break;
    }
    case OptimizerKind::adadelta:  // Bahdanau et al. (2015), appendix B.2
      backend_->updates->adadelta(update, {.squared_gradients = part(moments_[0].tensor()),
                                           .squared_steps = part(moments_[1].tensor()),
                                           .rho = 0.95,
                                           .epsilon = 1e-6});
      break;
  }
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
  for (const Group& group : groups_) {
    if (!group.turned) continue;
    for (const Soap::Basis& basis : group.turned->bases) {
      tensors.push_back({fmt::format("optimizer.{}.{}.{}", basis.of_rows ? "rows" : "columns",
                                     basis.first, group.turned->weight->name),
                         StoredType::f32,
                         {2, basis.size, basis.size},
                         basis.memory.fetch()});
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
  for (Group& group : groups_) {
    if (!group.turned) continue;
    for (Soap::Basis& basis : group.turned->bases) basis.memory.send_to(backend_->device.get());
  }
}

}  // namespace regard
