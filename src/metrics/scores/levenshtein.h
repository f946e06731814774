#pragma once

#include <cstddef>
#include <string_view>

namespace regard {

// Comparing by edits takes time that grows faster than the length, so longer lines are refused.
constexpr size_t kMostEditedSymbols = 10'000;
void check_editable(std::u32string_view symbols);

// The fewest insertions, deletions and substitutions that turn one into the other.
size_t levenshtein(std::u32string_view a, std::u32string_view b);

}  // namespace regard
