#pragma once

#include <string>

#include "fuzz/target.h"
#include "regard/commands.h"
#include "support/networks.h"

namespace regard::fuzz {

// Training of a tiny network on a few made-up pairs. `flags` are like "cell=gru layers=2".
inline Options toy_run(const std::string& flags) {
  static const std::string pairs = scratch().write(
      "pairs.tsv", "ab ba\tAB BA\tX\nba c\tBA C\tY\nc é ab\tC É AB\tX;Y\nab\tAB\tY\nc c\tC C\tX\n");
  Options options = testing::parse_flags(
      "tokens=word hold-out=0 hidden-size=4 embedding-size=2 batch-size=3 threads=1 header=no "
      "precision=fp32 beam-size=2 " +
      flags);
  if (!options.contains("train")) options.set("train", pairs);
  return options.set("model", scratch().path("toy.regard"));
}

inline void run_quietly(std::string_view command, const Options& options) {
  Listener silent;
  find_command(command).run(options, silent);
}

}  // namespace regard::fuzz
