#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "regard/error.h"
#include "regard/listener.h"
#include "regard/options.h"

namespace regard {

// In UTF-8. For a model of pictures, the source is a picture's name.
struct TrainingPair {
  std::string source, target;
  std::optional<std::string> tags;  // such as "V;PST": for every pair, or for none
};

struct TrainingResult {
  std::string path;   // of the model's file, if one was named
  std::string bytes;  // otherwise what that file would hold, for Model::from_bytes
  int64_t steps = 0;  // the updates behind the weights that were kept
};

// A run was asked to stop, and has saved its work.
class REGARD_API Stopped : public Error {
 public:
  Stopped(const std::string& message, std::string saved)
      : Error(message), model(std::move(saved)) {}

  std::string model;  // to carry on, give this as "model", with "resume"
};

// `options` are the flags of `regard train`. Pairs that are given here take the place of its
// "train" and "valid". With no "model" it writes no file, unless it is stopped: it then saves its
// work in a new folder among the system's temporary files. It may be called any number of times,
// also under mpirun.
REGARD_API TrainingResult train(const Options& options, Listener& listener,
                                std::span<const TrainingPair> pairs = {},
                                std::span<const TrainingPair> valid = {});

}  // namespace regard
