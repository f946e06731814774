#pragma once

#include "align/alignment.h"

namespace regard {

// Weighs each row by its neighbours, since the next word's source is usually near the last one's.
// The rows are taken as the emissions of an HMM whose jumps are learnt from no data: they are only
// likelier the shorter they are. `source_units` is the length of the source. A pair of
// thousands of words is left as it is.
UnitAttention prefer_small_jumps(const UnitAttention& attention, int source_units);

}  // namespace regard
