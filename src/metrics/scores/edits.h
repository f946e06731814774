#pragma once

#include <cstddef>
#include <string_view>

namespace regard {

// Comparing by edits takes time that grows faster than the length, so longer lines are refused.
constexpr size_t kMostEditedSymbols = 10'000;
void check_editable(std::u32string_view symbols);

// The fewest insertions, deletions and substitutions that turn one into the other.
size_t levenshtein(std::u32string_view a, std::u32string_view b);

// The edits that turn `output` into `reference`, where moving a run of symbols is one edit too.
// The true minimum is NP-hard. This is the count of Tercom's greedy search, with the limits and
// tie-breaks that sacreBLEU gives it, since any others would give other scores.
int edits_with_shifts(std::u32string output, std::u32string_view reference);

}  // namespace regard
