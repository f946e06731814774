#include "serve/json_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "base/unicode.h"

namespace regard::serve {

std::string json_string(std::string_view text) {
  return nlohmann::json(to_valid_utf8(text)).dump();
}

std::string json_strings(std::span<const std::string> texts) {
  std::vector<std::string> values;
  for (const std::string& text : texts) values.push_back(json_string(text));
  return json_list(values);
}

std::string json_boolean(bool value) { return value ? "true" : "false"; }

std::string json_list(std::span<const std::string> values) {
  return fmt::format("[{}]", fmt::join(values, ","));
}

std::string json_object(const JsonMembers& members) {
  std::string object = "{";
  for (const auto& [name, value] : members) {
    if (object.size() > 1) object += ',';
    object.append(json_string(name)).append(":").append(value);
  }
  object += '}';
  return object;
}

}  // namespace regard::serve
