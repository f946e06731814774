#pragma once

#include <string_view>

#include "io/feature_map.h"

namespace regard {

struct MaskedText;

// What a model is given: a text with any feature tags, or a picture. It only views them.
struct Input {
  // In a line of a file, tags follow the text after a tab: "gehen\tV;PST".
  static Input of_line(std::string_view line, bool has_tags) {
    const size_t tab = has_tags ? line.find('\t') : line.npos;
    return {line.substr(0, tab), tab == line.npos ? "" : line.substr(tab + 1)};
  }

  std::string_view text;
  std::string_view tags;  // parted by white space or any of ; | ,
  const FeatureMap* features = nullptr;
  std::string_view prefix;             // what the output must start with
  const MaskedText* masked = nullptr;  // the text, if it is not to be masked in the usual way
};

struct InputPair {
  Input source;
  std::string_view target;
};

}  // namespace regard
