#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "serve/http/fields.h"

namespace regard::serve {

// The parts of addresses that the server reads, with nothing of Boost.URL.
// Calls take(name, value) for each field of a query or a form. As with other servers, spaces,
// letters beyond ASCII and a stray % need no escaping.
void read_form(std::string_view encoded, const std::function<void(std::string, std::string)>& take);

struct HostName {
  std::string name;  // in lower case, without the port
  bool is_address = false;
};

// From the value of a Host header. Nothing if it is malformed.
std::optional<HostName> read_host(std::string_view header);

// Calls take(name, content, file name) for each part of a multipart/form-data body (RFC 7578).
// `content_type` is the header that names the boundary.
void read_multipart(std::string_view body, std::string_view content_type,
                    const std::function<void(const std::string&, std::string, std::string)>& take);

// Reads an object's members into `fields`, and calls count() before it keeps a value. A null is no
// field. Nothing is kept of what lies deeper than a list, so nesting costs no memory.
void read_json(std::string_view text, std::map<std::string, Fields::Field>& fields,
               const std::function<void()>& count);

}  // namespace regard::serve
