#pragma once

#include <string_view>

// cmake/Page.cmake writes the definitions.
namespace regard::serve {

// page/index.html with its style and scripts in it.
extern const std::string_view kPageText;
// openapi.json
extern const std::string_view kOpenApiText;

}  // namespace regard::serve
