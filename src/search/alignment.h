#pragma once

#include <span>
#include <vector>

#include "models/teacher_forcing.h"
#include "search/search_settings.h"

namespace regard {

int offset_for(const Network& network, AlignmentOffset choice);

// The mean of several networks' weights, position by position, over all that any of them covers.
AttentionRow mean_attention(std::span<const AttentionRow* const> rows);

// The position with the most weight among the first `source_tokens`, so never an end mark.
int aligned_position(const AttentionRow& row, int source_tokens);

}  // namespace regard
