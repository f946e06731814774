#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "serve/http/fields.h"

namespace regard::serve {

// Reads an object's members into `fields`, and calls count() before it keeps a value. A null is no
// field. Nothing is kept of what lies deeper than a list, so nesting costs no memory.
void read_json(std::string_view text, std::map<std::string, Fields::Field>& fields,
               const std::function<void()>& count);

}  // namespace regard::serve
