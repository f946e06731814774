#pragma once

#include <bitset>
#include <cmath>
#include <string>
#include <string_view>
#include <vector>

#include "faithful/masker.h"

namespace regard {

// A plain fact about an output, which suggests that it is wrong.
enum class Check { lost, added, repeat, too_short, too_long, unknown, invented, cut };

class Checks {
 public:
  void add(Check check, bool holds = true) {
    bits_[static_cast<size_t>(check)] = has(check) || holds;
  }
  void add(const Checks& others) { bits_ |= others.bits_; }
  bool has(Check check) const { return bits_[static_cast<size_t>(check)]; }
  int count() const { return static_cast<int>(bits_.count()); }
  double confidence_factor() const { return std::pow(0.5, count()); }
  // Higher for more, and for those that change the meaning.
  int gravity() const {
    return count() + (has(Check::lost) ? 3 : 0) + (has(Check::added) ? 2 : 0) +
           (has(Check::repeat) ? 2 : 0);
  }
  // As users see them.
  std::vector<std::string> codes() const;

 private:
  std::bitset<8> bits_;
};

struct Findings {
  Checks checks;
  bool may_mend = false;  // by a second, stricter search
};

// `masked` is null if the network read the sentence as it is.
Findings check_sentence(const Masker& masker, std::string_view source, const MaskedText* masked,
                        std::string_view output, double confidence = 1);

// A memory's answer is a person's, but may predate the `glossary`, or belong to a message that has
// more arguments.
Checks check_known_answer(const SpanFinder& finder, const Glossary* glossary,
                          std::string_view source, std::string_view output);

}  // namespace regard
