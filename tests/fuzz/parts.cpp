#include "fuzz/parts.h"

#include "fuzz/target.h"

namespace regard::fuzz {

Parts::Parts(std::string_view file) {
  const SafetensorsFile read = SafetensorsFile::in_memory(file, "the input");
  metadata = read.metadata();
  for (const auto& [name, type, shape, bytes] : read.tensors()) {
    arrays[name] = {type, shape, std::string(as_chars(bytes))};
  }
}

std::string Parts::file() const {
  std::vector<StoredTensor> tensors;
  tensors.reserve(arrays.size());
  for (const auto& [name, array] : arrays) {
    tensors.push_back({name, array.type, array.shape, std::as_bytes(std::span(array.bytes))});
  }
  write_safetensors(scratch().path("parts"), tensors, metadata);
  return scratch().read("parts");
}

}  // namespace regard::fuzz
