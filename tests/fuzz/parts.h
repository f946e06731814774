#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/safetensors.h"

namespace regard::fuzz {

// One of our safetensors files, taken apart so that it can be changed.
struct Parts {
  struct Array {
    StoredType type = StoredType::u8;
    std::vector<int64_t> shape;
    std::string bytes;
  };

  // Refuses bytes that are no such file.
  explicit Parts(std::string_view file);
  // With a right checksum.
  std::string file() const;

  template <class T>
  void set(const std::string& name, StoredType type, const std::vector<int64_t>& shape,
           const std::vector<T>& values) {
    arrays[name] = {type, shape, std::string(as_chars(std::as_bytes(std::span(values))))};
  }

  std::map<std::string, std::string> metadata;
  std::map<std::string, Array> arrays;
};

}  // namespace regard::fuzz
