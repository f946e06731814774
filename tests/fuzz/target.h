#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "support/scratch.h"

// A fuzz target is one file that defines these two. entry.cpp gives them to libFuzzer, and
// replay.cpp makes a test of them.
namespace regard::fuzz {

// Made-up inputs, each of which `exercise` accepts.
std::vector<std::string> seeds();

// Reads the input as the program would. To throw an InputError is to refuse it; anything else that
// stops the call is a finding.
void exercise(std::string_view bytes);

// For the files that a target writes.
inline const testing::Scratch& scratch() {
  static const testing::Scratch folder;
  return folder;
}

inline void expect(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

// An input whose first line says how the rest is to be read.
struct Labelled {
  explicit Labelled(std::string_view input)
      : label(input.substr(0, input.find('\n'))),
        content(input.substr(std::min(label.size() + 1, input.size()))) {}

  bool says(std::string_view word) const { return label.find(word) != label.npos; }

  std::string_view label, content;
};

}  // namespace regard::fuzz
