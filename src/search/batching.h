#pragma once

#include <span>
#include <vector>

namespace regard {

// Groups the indices of `lengths` into batches of like length, of at most `most_items` each. Long
// items come in batches of down to half that, and very long ones in less, which bounds memory.
// Items of length 0 are left out.
std::vector<std::vector<int>> batches_by_length(std::span<const int> lengths, int most_items,
                                                int most_tokens = 4096);

}  // namespace regard
