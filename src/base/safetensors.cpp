#include "base/safetensors.h"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <nlohmann/json.hpp>
#include <optional>
#include <tuple>

#include "base/fail.h"
#include "base/output_file.h"

namespace regard {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors files are little-endian");

using Json = nlohmann::json;
using Members = std::map<std::string, Json>;
using Metadata = std::map<std::string, std::string>;

// A file is the header's length, the header in JSON, and the tensors' bytes end to end.
constexpr size_t kLengthBytes = sizeof(uint64_t);
constexpr std::string_view kOpening = R"({"__metadata__":{"checksum":")";
constexpr size_t kChecksumStart = kLengthBytes + kOpening.size();
constexpr size_t kChecksumDigits = 8;
constexpr size_t kDataAlignment = 64;
constexpr size_t kMostHeaderBytes = size_t{4} << 20;
constexpr size_t kMostTensors = 4096;
constexpr size_t kMostPartsOfTensor = 16;  // on average: its fields, their names, and its sizes
// Another program's file may have a tensor for each of many pictures.
constexpr size_t kForeignAllowance = 25;

struct TypeInfo {
  std::string_view name;
  size_t width;
};
// In the order of StoredType.
constexpr std::array<TypeInfo, 8> kTypes{{{"F32", 4},
                                          {"F64", 8},
                                          {"I8", 1},
                                          {"U8", 1},
                                          {"I32", 4},
                                          {"F16", 2},
                                          {"BF16", 2},
                                          {"I64", 8}}};

const TypeInfo& info_of(StoredType type) { return kTypes.at(static_cast<size_t>(type)); }

std::optional<int64_t> byte_count(const StoredTensor& tensor) {
  auto count = static_cast<int64_t>(info_of(tensor.type).width);
  for (const int64_t extent : tensor.shape) {
    if (extent < 0 || __builtin_mul_overflow(count, extent, &count)) return std::nullopt;
  }
  return count;
}

std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// `start` is the file from its first byte, and `rest` whatever follows that.
std::string checksum(std::string_view start, std::span<const StoredTensor> rest = {}) {
  uLong crc = 0;
  const auto add = [&crc](std::string_view bytes) {
    // zlib takes a null pointer as a request to start again.
    if (!bytes.empty())
      crc = crc32_z(crc, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  };
  add(start.substr(0, kChecksumStart));
  add(start.substr(kChecksumStart + kChecksumDigits));
  for (const StoredTensor& tensor : rest) add(as_text(tensor.bytes));
  return fmt::format("{:08x}", crc);
}

// Throws Json::type_error if the text is not UTF-8.
std::string json_string(const std::string& text) { return Json(text).dump(); }

// Assembled in order, as the checksum must come first. Its digits are left as zeros.
std::string header_text(std::span<const StoredTensor> tensors, const Metadata& metadata) {
  std::string header = std::string(kOpening) + std::string(kChecksumDigits, '0') + '"';
  for (const auto& [key, value] : metadata) {
    if (key != "checksum") header += fmt::format(",{}:{}", json_string(key), json_string(value));
  }
  header += '}';
  size_t offset = 0;
  for (const StoredTensor& tensor : tensors) {
    const size_t end = offset + tensor.bytes.size();
    header += fmt::format(R"(,{}:{{"dtype":"{}","shape":{},"data_offsets":[{},{}]}})",
                          json_string(tensor.name), info_of(tensor.type).name,
                          Json(tensor.shape).dump(), offset, end);
    offset = end;
  }
  header += '}';
  while ((kLengthBytes + header.size()) % kDataAlignment != 0) header += ' ';
  return header;
}

// Widest type first: the format allows no gaps, and this aligns every tensor without any.
std::vector<StoredTensor> in_file_order(const std::string& path,
                                        std::span<const StoredTensor> given) {
  std::vector<StoredTensor> tensors(given.begin(), given.end());
  std::ranges::sort(tensors, {}, &StoredTensor::name);
  for (size_t i = 0; i < tensors.size(); ++i) {
    const StoredTensor& tensor = tensors[i];
    if (tensor.name == "__metadata__" || (i > 0 && tensor.name == tensors[i - 1].name)) {
      fail("cannot write {}: the tensor name {} is already taken", path, tensor.name);
    }
    if (byte_count(tensor) != std::ssize(tensor.bytes)) {
      fail("cannot write {}: the shape of tensor {} does not fit its {} bytes", path, tensor.name,
           tensor.bytes.size());
    }
  }
  std::ranges::stable_sort(tensors, std::greater(),
                           [](const StoredTensor& tensor) { return info_of(tensor.type).width; });
  return tensors;
}

// Trusts nothing in the file: a checksum shows accidents, but anyone can compute one.
class Parser {
 public:
  Parser(const std::string& path, std::string_view file, bool is_ours)
      : path_(path), file_(file), is_ours_(is_ours), allowance_(is_ours ? 1 : kForeignAllowance) {}

  std::pair<Metadata, std::vector<StoredTensor>> parse() const {
    const std::string_view text = find_header();
    const Members header = parse_json(text);
    std::pair result(read_metadata(header), read_tensors(header, kLengthBytes + text.size()));
    if (is_ours_ && checksum(file_) != file_.substr(kChecksumStart, kChecksumDigits)) {
      refuse_altered("its checksum does not match");
    }
    return result;
  }

 private:
  struct Entry {
    StoredTensor tensor;
    int64_t begin = 0;
    int64_t end = 0;
  };

  std::string_view find_header() const {
    if (!is_ours_ && (file_.size() <= kLengthBytes || file_[kLengthBytes] != '{')) {
      refuse("{} is not a safetensors file; convert it to one", path_);
    }
    if (file_.size() <= kLengthBytes) {
      refuse("{} has only {} bytes: it was cut short, or is not a Regard file; copy it again",
             path_, file_.size());
    }
    const std::string_view opening = file_.substr(kLengthBytes, kOpening.size());
    if (is_ours_ && !kOpening.starts_with(opening)) {
      refuse("{} is not a Regard file{}; name a file that regard train wrote", path_,
             opening.starts_with("{\"") ? ", or was altered by another program" : "");
    }
    uint64_t length = 0;
    std::memcpy(&length, file_.data(), kLengthBytes);
    const bool could_be_ours = length >= kOpening.size() + kChecksumDigits &&
                               (kLengthBytes + length) % sizeof(double) == 0;
    if (length > allowance_ * kMostHeaderBytes || (is_ours_ && !could_be_ours)) {
      refuse_altered("its header has an impossible length");
    }
    if (file_.size() < kLengthBytes + length) refuse_cut(kLengthBytes + length);
    return file_.substr(kLengthBytes, length);
  }

  // Stops at the first thing that a header cannot hold, before it costs time or memory. Each member
  // is taken from the parser as it ends, for it would look through all that it has kept each time.
  Members parse_json(std::string_view text) const {
    using Event = Json::parse_event_t;
    Members members;
    std::string name;
    size_t parts = 0;
    const auto watch = [&](int depth, Event event, Json& value) {
      if ((event == Event::object_start && depth > 1) ||
          (event == Event::array_start && depth != 2) || (event == Event::value && depth == 1)) {
        refuse_altered("its header is wrongly nested");
      }
      if (members.size() > allowance_ * kMostTensors + (depth == 0 ? 1 : 0)) {
        refuse_altered("it lists too many tensors");
      }
      parts += event == Event::key || event == Event::value ? 1 : 0;
      if (parts > allowance_ * kMostTensors * kMostPartsOfTensor) {
        refuse_altered("its header has too many parts");
      }
      if (event == Event::key && depth == 1) name = value.get<std::string>();
      if (event != Event::object_end || depth != 1) return true;
      if (!members.emplace(name, std::move(value)).second) {
        refuse_altered("two tensors have the same name");
      }
      return false;
    };
    if (!Json::parse(text, watch, /*allow_exceptions=*/false).is_object()) {
      refuse_altered("its header is not valid JSON");
    }
    return members;
  }

  Metadata read_metadata(const Members& header) const {
    Metadata metadata;
    if (!is_ours_) return metadata;
    for (const auto& item : header.at("__metadata__").items()) {
      if (!item.value().is_string()) refuse_altered("its metadata is not all text");
      metadata.emplace(item.key(), item.value().get<std::string>());
    }
    return metadata;
  }

  std::vector<StoredTensor> read_tensors(const Members& header, size_t data_start) const {
    std::vector<Entry> entries;  // by name
    for (const auto& [name, fields] : header) {
      if (name != "__metadata__") entries.push_back(read_entry(name, fields));
    }
    const uint64_t size = data_start + data_size(entries);
    if (file_.size() < size) refuse_cut(size);
    if (file_.size() > size) refuse_altered("there are bytes after its last tensor");

    std::vector<StoredTensor> tensors;
    tensors.reserve(entries.size());
    for (auto& [tensor, begin, end] : entries) {
      tensor.bytes = std::as_bytes(std::span(file_).subspan(data_start + begin, end - begin));
      tensors.push_back(std::move(tensor));
    }
    return tensors;
  }

  Entry read_entry(const std::string& name, const Json& fields) const {
    StoredTensor tensor{name, read_type(fields), read_sizes(fields, "shape")};
    const std::vector<int64_t> offsets = read_sizes(fields, "data_offsets");
    if (offsets.size() != 2 || byte_count(tensor) != offsets[1] - offsets[0] ||
        (is_ours_ && offsets[0] % info_of(tensor.type).width != 0)) {
      refuse_altered("a tensor's place does not fit its shape");
    }
    return {std::move(tensor), offsets[0], offsets[1]};
  }

  StoredType read_type(const Json& fields) const {
    const auto type = fields.find("dtype");
    if (type != fields.end() && type->is_string()) {
      for (size_t i = 0; i < kTypes.size(); ++i) {
        if (kTypes[i].name == type->get<std::string>()) return static_cast<StoredType>(i);
      }
    }
    refuse_altered("a tensor has an unknown type");
  }

  std::vector<int64_t> read_sizes(const Json& fields, const char* key) const {
    const auto is_size = [](const Json& value) {
      return value.is_number_unsigned() && std::in_range<int64_t>(value.get<uint64_t>());
    };
    const auto sizes = fields.find(key);
    if (sizes == fields.end() || !sizes->is_array() ||
        !std::all_of(sizes->begin(), sizes->end(), is_size)) {
      refuse_altered(fmt::format("a tensor has no valid {}", key));
    }
    return sizes->get<std::vector<int64_t>>();
  }

  int64_t data_size(std::span<const Entry> entries) const {
    std::vector<std::pair<int64_t, int64_t>> places;
    for (const Entry& entry : entries) places.emplace_back(entry.begin, entry.end);
    std::ranges::sort(places);
    int64_t size = 0;
    for (const auto& [begin, end] : places) {
      if (begin != size) refuse_altered("its tensors overlap or leave a gap");
      size = end;
    }
    return size;
  }

  [[noreturn]] void refuse_cut(uint64_t least_bytes) const {
    refuse("{} was cut short: it has {} bytes and needs at least {}; copy or download it again",
           path_, file_.size(), least_bytes);
  }

  [[noreturn]] void refuse_altered(std::string_view sign) const {
    refuse("{} was altered or damaged: {}; copy or download it again", path_, sign);
  }

  const std::string& path_;
  std::string_view file_;
  bool is_ours_;
  size_t allowance_;
};

}  // namespace

void write_safetensors(const std::string& path, std::span<const StoredTensor> tensors,
                       const Metadata& metadata) {
  const std::vector<StoredTensor> ordered = in_file_order(path, tensors);
  std::string header;
  try {
    header = header_text(ordered, metadata);
  } catch (const Json::type_error&) {
    refuse("cannot write {}: a name or a setting to be stored in it is not UTF-8", path);
  }
  if (ordered.size() > kMostTensors || header.size() > kMostHeaderBytes) {
    fail("cannot write {}: it would have over {} tensors, or over {} bytes of names and settings",
         path, kMostTensors, kMostHeaderBytes);
  }
  const auto length = std::bit_cast<std::array<char, kLengthBytes>>(uint64_t{header.size()});
  header.insert(0, length.data(), length.size());
  header.replace(kChecksumStart, kChecksumDigits, checksum(header, ordered));

  OutputFile file(path);
  file.write(header);
  for (const StoredTensor& tensor : ordered) file.write(as_text(tensor.bytes));
  file.commit();
}

size_t stored_width(StoredType type) { return info_of(type).width; }

SafetensorsFile::SafetensorsFile(const std::string& path, Writer writer)
    : SafetensorsFile(path, map_file(path), writer) {}

SafetensorsFile SafetensorsFile::in_memory(std::string_view bytes, const std::string& name) {
  if (reinterpret_cast<uintptr_t>(bytes.data()) % alignof(double) == 0) {
    return {name, {nullptr, bytes}, Writer::regard};
  }
  const auto aligned = std::make_shared<std::vector<char>>(bytes.begin(), bytes.end());
  return {name, {aligned, {aligned->data(), aligned->size()}}, Writer::regard};
}

SafetensorsFile::SafetensorsFile(std::string path, MappedFile file, Writer writer)
    : path_(std::move(path)) {
  std::tie(metadata_, tensors_) = Parser(path_, file.bytes, writer == Writer::regard).parse();
  bytes_ = {reinterpret_cast<const std::byte*>(file.bytes.data()), file.bytes.size()};
  mapping_ = std::move(file.owner);
}

const StoredTensor* SafetensorsFile::find(std::string_view name) const {
  const auto found = std::ranges::lower_bound(tensors_, name, {}, &StoredTensor::name);
  return found != tensors_.end() && found->name == name ? &*found : nullptr;
}

}  // namespace regard
