#pragma once

#include <string_view>

namespace regard {

// page/index.html with its style and scripts in it. cmake/Page.cmake writes the definition.
extern const std::string_view kPageText;

}  // namespace regard
