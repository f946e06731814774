#pragma once

#include <span>
#include <string>

#include "serve/routes/operation.h"

namespace regard::serve {

// openapi.json, completed for one server: with the operations that it offers, and their fields.
std::string describe_api(std::span<const Operation> operations, bool needs_key);

}  // namespace regard::serve
