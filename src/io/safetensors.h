#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/mapped_file.h"

namespace regard {

// The container of models and checkpoints: a safetensors file whose header opens with
//   {"__metadata__":{"checksum":"xxxxxxxx"
// The eight lower-case hex digits are zlib's CRC-32 of every other byte of the file, in order.

// `other` is any type of another program's file that nothing here reads, such as BOOL.
enum class StoredType { f32, f64, i8, u8, i32, f16, bf16, i64, other };

// In bytes. Not for `other`.
size_t stored_width(StoredType type);

// A view: it does not own its bytes.
struct StoredTensor {
  std::string name;
  StoredType type = StoredType::f32;
  std::vector<int64_t> shape;
  std::span<const std::byte> bytes;
};

// Replaces `path` atomically. The same contents, in any order, give the same bytes. Names and
// metadata must be UTF-8; an entry "checksum" is replaced by the new file's own.
void write_safetensors(const std::string& path, std::span<const StoredTensor> tensors,
                       const std::map<std::string, std::string>& metadata);
// What that would write.
std::string safetensors_bytes(std::span<const StoredTensor> tensors,
                              const std::map<std::string, std::string>& metadata);

// By its first bytes alone. False for what is missing or is no regular file.
bool was_written_by_regard(const std::string& path);

// A file mapped into memory and checked in full. Each tensor's bytes are aligned for its type, and
// stay valid while this object or a copy of it lives.
class SafetensorsFile {
 public:
  // Another program's file has no checksum, and its tensors may not be aligned.
  enum class Writer { regard, any };

  // Refuses a file that is missing, is not that writer's, was cut short or was altered.
  explicit SafetensorsFile(const std::string& path, Writer writer = Writer::regard);
  // Reads one of our files from memory. `name` is used as its path. The bytes must outlive this.
  static SafetensorsFile in_memory(std::string_view bytes, const std::string& name);

  const std::string& path() const { return path_; }
  // The whole file.
  std::span<const std::byte> bytes() const { return bytes_; }
  const std::map<std::string, std::string>& metadata() const { return metadata_; }
  // Sorted by name.
  const std::vector<StoredTensor>& tensors() const { return tensors_; }
  // Null if there is none.
  const StoredTensor* find(std::string_view name) const;

 private:
  SafetensorsFile(std::string path, MappedFile file, Writer writer);

  std::string path_;
  std::shared_ptr<const void> mapping_;
  std::span<const std::byte> bytes_;
  std::map<std::string, std::string> metadata_;
  std::vector<StoredTensor> tensors_;
};

// Metadata can hold only short UTF-8 text, so any other string is stored as a tensor of bytes.
// A view of `bytes`.
inline StoredTensor stored_text(std::string name, std::string_view bytes) {
  return {std::move(name), StoredType::u8, {std::ssize(bytes)}, std::as_bytes(std::span(bytes))};
}

inline std::string_view as_chars(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

bool is_floating(StoredType type);

// `bytes` hold to.size() values of that type, and need not be aligned.
void read_floats(std::span<float> to, StoredType type, std::span<const std::byte> bytes);

// To fp16, rounded to nearest. Values that are too large saturate at the largest finite one.
std::vector<std::byte> as_halves(std::span<const float> values);

}  // namespace regard
