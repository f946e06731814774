#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>

#include "serve/batcher.h"
#include "serve/http/http_server.h"

namespace regard::serve {

// What GET /metrics shows. One thread uses it.
class Meters {
 public:
  // `route` is one of a few fixed names, and never a client's text.
  void count(const std::string& route, Status status, double seconds);

  // In Prometheus's text format.
  std::string text(const ConnectionCounts& connections, const Batcher::Counts& work) const;

 private:
  static constexpr std::array kBounds{0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1,
                                      0.25,  0.5,    1.0,   2.5,  5.0,   10.0};
  struct Durations {
    std::array<int64_t, kBounds.size()> within{};
    int64_t count = 0;
    double sum = 0;
  };

  std::map<std::pair<std::string, Status>, Durations> durations_;
};

}  // namespace regard::serve
