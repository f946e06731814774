#pragma once

#include <map>
#include <string>
#include <vector>

namespace regard {

// What a training log says of one measure.
struct Curve {
  std::vector<double> steps, seconds, values;
};

struct TrainingCurves {
  std::string name;
  std::map<std::string, Curve> measures;  // by their keys in the log
};

// Refuses a file that is not a training log. A last line may be cut, since the run may be going on.
TrainingCurves read_training_curves(const std::string& path);

}  // namespace regard
