#pragma once

#include <nlohmann/json_fwd.hpp>

#include "regard/results.h"

namespace regard {

using Json = nlohmann::ordered_json;

// What to_json() prints.
Json as_json(const Result& result);
Json as_json(const Alignment& alignment);

}  // namespace regard
