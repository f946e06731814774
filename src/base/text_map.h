#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>

namespace regard {

struct TextHash {
  using is_transparent = void;
  size_t operator()(std::string_view text) const { return std::hash<std::string_view>()(text); }
};

// Looks a string_view up without copying it.
template <class Value>
using TextMap = std::unordered_map<std::string, Value, TextHash, std::equal_to<>>;

// As map[key].
template <class Value>
Value& entry(TextMap<Value>& map, std::string_view key) {
  const auto found = map.find(key);
  return (found != map.end() ? found : map.emplace(key, Value()).first)->second;
}

}  // namespace regard
