#include <cmath>

#include "backend/reference/kernels.h"

namespace regard::reference {
namespace {

// Moves each weight against direction(its index, its clipped gradient).
template <class Direction>
void descend(const Update& update, Direction direction) {
  const double scale = update.scale();
  for (int i = 0; i < update.weights.cols; ++i) {
    if (update.lazy && update.gradients.get(0, i) == 0) continue;
    update.weights.set(0, i, update.kept * update.weights.get(0, i));
    update.weights.add(0, i, -update.rate * direction(i, scale * update.gradients.get(0, i)));
    update.gradients.set(0, i, 0);
  }
}

double running_mean(Tensor mean, int i, double decay, double value) {
  mean.set(0, i, decay * mean.get(0, i) + (1 - decay) * value);
  return mean.get(0, i);
}

class Updates final : public UpdateKernels {
  void sum_squares(Tensor sum, Tensor x) override {
    sum.set(0, 0, 0);
    each_element(x, [&](int r, int c) { sum.add(0, 0, x.get(r, c) * x.get(r, c)); });
  }

  void sgd(const Update& update) override {
    descend(update, [](int /*i*/, double g) { return g; });
  }

  void adam(const Update& update, const Adam& adam) override {
    descend(update, [&](int i, double g) {
      const double m = running_mean(adam.m, i, adam.beta1, g);
      const double v = running_mean(adam.v, i, adam.beta2, g * g);
      return m / (1 - std::pow(adam.beta1, adam.step)) /
             (std::sqrt(v / (1 - std::pow(adam.beta2, adam.step))) + adam.epsilon);
    });
  }

  void adadelta(const Update& update, const Adadelta& adadelta) override {
    descend(update, [&](int i, double g) {
      const double gradients = running_mean(adadelta.squared_gradients, i, adadelta.rho, g * g);
      const double step = std::sqrt(adadelta.squared_steps.get(0, i) + adadelta.epsilon) /
                          std::sqrt(gradients + adadelta.epsilon) * g;
      running_mean(adadelta.squared_steps, i, adadelta.rho, step * step);
      return step;
    });
  }
};

}  // namespace

std::unique_ptr<UpdateKernels> make_updates() { return std::make_unique<Updates>(); }

}  // namespace regard::reference
