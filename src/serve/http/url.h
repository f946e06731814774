#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

// The parts of addresses that the server reads, with nothing of Boost.URL.
namespace regard::serve {

// Calls take(name, value) for each field of a query or a form. As with other servers, spaces,
// letters beyond ASCII and a stray % need no escaping.
void read_form(std::string_view encoded, const std::function<void(std::string, std::string)>& take);

struct HostName {
  std::string name;  // in lower case, without the port
  bool is_address = false;
};

// From the value of a Host header. Nothing if it is malformed.
std::optional<HostName> read_host(std::string_view header);

}  // namespace regard::serve
