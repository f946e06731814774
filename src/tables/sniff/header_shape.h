#pragma once

#include <cstddef>

#include "tables/rows/rows.h"

namespace regard {

// Whether this row is made of labels, one of which is plainly unlike everything beneath it: a word
// above numbers or spaced symbols, another script, or small letters above capitals.
bool is_shaped_like_header(const FirstRows& rows, size_t row);

}  // namespace regard
