#pragma once

#include <numeric>
#include <vector>

#include "models/teacher_forcing.h"

namespace regard::testing {

// The loss whose gradient backward() gives, before scaling.
inline double smoothed_loss(const TeacherForcing& batch) {
  const std::vector<double> losses = download<double>(batch.losses().slice_cols(1, 1));
  return std::accumulate(losses.begin(), losses.end(), 0.0);
}

}  // namespace regard::testing
