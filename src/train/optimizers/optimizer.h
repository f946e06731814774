#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "io/safetensors.h"
#include "nn/weights.h"
#include "train/hyperparameters.h"
#include "train/optimizers/soap.h"

namespace regard {

double default_rate(OptimizerKind kind);

// Turns gradients into updates, and holds the running means that this takes.
class Optimizer {
 public:
  Optimizer(Backend& backend, Weights& weights, const Hyperparameters& hyper);

  // Makes update number `step`, from 1, then clears the gradients and packs the new weights.
  // Returns the gradients' squared norm. If that is not finite, the weights are spoilt.
  [[nodiscard]] Download<double> update(int64_t step, double rate);

  // Their squares must be too, in fp32.
  bool weights_are_finite();

  // Views of the running means on the host, for a checkpoint.
  std::vector<StoredTensor> state() const;
  void restore(const SafetensorsFile& checkpoint);

 private:
  // Weights that lie side by side and are updated alike.
  struct Group {
    int first = 0, count = 0;            // in a block
    double rate = 1, decay = 0;          // factors on the schedule's rate
    std::vector<Repacking> repackings;   // none if the back end packs only whole matrices
    std::optional<Soap::Matrix> turned;  // if it is one matrix, which SOAP moves
  };

  void move(const Group& group, int64_t step, double rate);

  Backend* backend_;
  Weights* weights_;
  OptimizerKind kind_;
  double clip_, beta2_;
  bool lazy_;
  Block squared_norm_{1, DType::f64};
  std::vector<Block> moments_;
  std::vector<Group> groups_;
  Soap soap_;
  bool repacks_ = false;
};

}  // namespace regard
