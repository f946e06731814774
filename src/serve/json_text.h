#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Answers are joined as text, so that a result's line from to_json() goes in byte for byte.
namespace regard::serve {

// Names, each with a value that is JSON already.
using JsonMembers = std::vector<std::pair<std::string_view, std::string>>;

std::string json_string(std::string_view text);
std::string json_strings(std::span<const std::string> texts);
std::string json_boolean(bool value);
// `values` are JSON already.
std::string json_list(std::span<const std::string> values);
std::string json_object(const JsonMembers& members);

}  // namespace regard::serve
