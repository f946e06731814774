#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace regard {

struct DrawnText {
  std::string_view text;
  int draws = 1;
};

// Minimum Bayes risk (Eikema and Aziz, 2020): each text's mean chrF, from 0 to 1, with each draw as
// its reference in turn.
std::vector<double> expected_chrf(std::span<const DrawnText> texts);

}  // namespace regard
