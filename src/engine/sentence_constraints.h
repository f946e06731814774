#pragma once

#include <string_view>

#include "search/constraints.h"
#include "tokenize/codec.h"

namespace regard {

// For an output of `source` that starts with `prefix`. Its stand-ins are required only if the
// search `can_point` at them.
Constraints constraints_for(const Codec& codec, const SourceTokens& source, std::string_view prefix,
                            bool can_point);

}  // namespace regard
