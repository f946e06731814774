#pragma once

#include <cstdint>
#include <string_view>

#include "regard/export.h"

namespace regard {

// Where a training run stands after an update.
struct Progress {
  int64_t step = 0;
  int epoch = 0;                        // from 1
  double fraction = 0;                  // of the whole run; early stopping may end it sooner
  double seconds = 0;                   // since the run began, earlier sittings included
  double seconds_left = 0;              // an estimate; infinite if only early stopping ends it
  double loss = 0;                      // per target token, over recent updates
  double target_tokens_per_second = 0;  // over recent updates
  // Empty for updates. For work that comes before them, what `step` counts, such as "pictures".
  std::string_view unit;
};

// The library never prints. A job hands its results and its messages to one of these.
class REGARD_API Listener {
 public:
  virtual ~Listener() = default;

  // Results: whole lines, each with its line feed.
  virtual void write(std::string_view /*text*/) {}
  // One message for a person, with no line feed at its end.
  virtual void note(std::string_view /*message*/) {}
  virtual void warn(std::string_view /*message*/) {}
  virtual void progress(const Progress& /*now*/) {}
  // Asked between updates. Once it is true, training saves its work and throws an Error.
  virtual bool stop_requested() { return false; }
};

}  // namespace regard
