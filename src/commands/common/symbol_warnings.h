#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "regard/listener.h"
#include "search/oov_report.h"

namespace regard {

// Warns of lines that hold what a model was never trained on. It names the first twenty, and counts
// the rest.
class SymbolWarnings {
 public:
  explicit SymbolWarnings(Listener& listener) : listener_(&listener) {}

  void check(const OovReport& line, const std::function<std::string()>& where);
  void finish() const;

 private:
  static constexpr int kMostNamedLines = 20;

  Listener* listener_;
  int64_t lines_ = 0;
};

}  // namespace regard
