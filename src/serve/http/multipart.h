#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace regard::serve {

// Calls take(name, content) for each part of a multipart/form-data body (RFC 7578). `content_type`
// is the header that names the boundary. The names of uploaded files are never read.
void read_multipart(std::string_view body, std::string_view content_type,
                    const std::function<void(std::string, std::string)>& take);

}  // namespace regard::serve
