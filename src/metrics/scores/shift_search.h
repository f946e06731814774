#pragma once

#include <string>
#include <string_view>

namespace regard {

// The edits that turn `output` into `reference`, where moving a run of symbols is one edit too.
// The true minimum is NP-hard. This is the count of Tercom's greedy search, with the limits and
// tie-breaks that sacreBLEU gives it, since any others would give other scores.
int edits_with_shifts(std::u32string output, std::u32string_view reference);

}  // namespace regard
