#pragma once

#include <string>
#include <string_view>
#include <vector>

// What the server reads of a request once Beast has taken it apart. A request is written as its
// target, a line "name:value" for each header, a blank line, and the body.
namespace regard::fuzz {

std::vector<std::string> request_seeds();
void try_request(std::string_view text);

}  // namespace regard::fuzz
