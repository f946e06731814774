#pragma once

#include <string_view>

#include "regard/export.h"

namespace regard {

// Of the library that is running, such as "1.0.0".
REGARD_API std::string_view version();

}  // namespace regard
