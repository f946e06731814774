#pragma once

#include <string>

#include "engine/warnings.h"
#include "regard/listener.h"

namespace regard {

// Words the warnings of a file's lines for the command line. Of those that hold what a model was
// never trained on, it names the first twenty and counts the rest.
class LineWarnings {
 public:
  explicit LineWarnings(Listener& listener) : listener_(&listener) {}

  // `where` is like "a.txt, line 3".
  void add(const Warning& warning, const std::string& where);
  void finish() const;

 private:
  static constexpr int kMostNamedLines = 20;

  Listener* listener_;
  int64_t out_of_vocabulary_ = 0;
};

}  // namespace regard
