#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "io/safetensors.h"

// Metadata can hold only short UTF-8 text, so any other string is stored as a tensor of bytes.
namespace regard {

// A view of `bytes`.
inline StoredTensor stored_text(std::string name, std::string_view bytes) {
  return {std::move(name), StoredType::u8, {std::ssize(bytes)}, std::as_bytes(std::span(bytes))};
}

inline std::string_view as_chars(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace regard
