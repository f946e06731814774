#include "io/safetensors.h"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <optional>
#include <tuple>
#include <utility>

#include "base/fail.h"
#include "io/output_file.h"

namespace regard {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors files are little-endian");

using Json = nlohmann::json;
using Metadata = std::map<std::string, std::string>;

// A file is the header's length, the header in JSON, and the tensors' bytes end to end.
constexpr size_t kLengthBytes = sizeof(uint64_t);
constexpr std::string_view kOpening = R"({"__metadata__":{"checksum":")";
constexpr size_t kChecksumStart = kLengthBytes + kOpening.size();
constexpr size_t kChecksumDigits = 8;
constexpr size_t kDataAlignment = 64;

struct HeaderBounds {
  size_t bytes, tensors;
};
constexpr HeaderBounds kOurBounds{size_t{4} << 20, 4096};
// Another program's file may have a tensor for each picture, of which COCO has 164,000.
constexpr HeaderBounds kForeignBounds{size_t{100} << 20, 200'000};
constexpr size_t kMostPartsOfTensor = 16;  // on average: its fields, their names, and its sizes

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
  for (const StoredTensor& tensor : rest) add(as_chars(tensor.bytes));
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

HeaderBounds bounds_for(bool is_ours) { return is_ours ? kOurBounds : kForeignBounds; }

[[noreturn]] void refuse_altered(const std::string& path, std::string_view sign) {
  refuse("{} was altered or damaged: {}; copy or download it again", path, sign);
}

// What a header says of a tensor.
struct Listing {
  std::string name, type;
  std::optional<std::vector<int64_t>> shape;
  std::vector<int64_t> offsets;
};

// Works from the JSON parser's events, and so stops at the first thing that a header cannot hold,
// before it costs time or memory.
class HeaderReader final : public Json::json_sax_t {
 public:
  HeaderReader(const std::string& path, bool is_ours) : path_(path), is_ours_(is_ours) {}

  Metadata metadata;  // of our files alone
  std::vector<Listing> listings;

  bool null() override {
    if (!is_ours_ && depth_ == kInMember - 1 && key_ == "__metadata__") return count_part();
    return other_value();
  }
  bool boolean(bool /*truth*/) override { return other_value(); }
  bool number_integer(number_integer_t /*negative*/) override { return other_value(); }
  bool number_float(number_float_t /*x*/, const string_t& /*text*/) override {
    return other_value();
  }
  bool binary(binary_t& /*bytes*/) override { return other_value(); }

  bool number_unsigned(number_unsigned_t size) override {
    if (sizes_ == nullptr || !std::in_range<int64_t>(size)) return other_value();
    sizes_->push_back(static_cast<int64_t>(size));
    return count_part();
  }

  bool string(string_t& text) override {
    if (depth_ != kInMember) return other_value();
    if (in_metadata_ && is_ours_) metadata[key_] = text;
    if (!in_metadata_ && key_ == "dtype") listings.back().type = text;
    return count_part();
  }

  bool key(string_t& name) override {
    key_ = name;
    return count_part();
  }

  bool start_object(size_t /*size*/) override {
    check_nesting(depth_ < kInMember);
    if (++depth_ < kInMember) return true;
    in_metadata_ = key_ == "__metadata__";
    if (in_metadata_) {
      if (std::exchange(met_metadata_, true)) refuse_altered(path_, "it has metadata twice");
      return true;
    }
    if (const size_t most = bounds_for(is_ours_).tensors; listings.size() == most) {
      if (is_ours_) refuse_altered(path_, "it lists too many tensors");
      refuse("{} has more than {} tensors; give a folder with a file for each", path_, most);
    }
    listings.push_back({.name = key_});
    return true;
  }

  bool start_array(size_t /*size*/) override {
    check_nesting(depth_ == kInMember);
    other_value();
    ++depth_;
    if (!in_metadata_ && key_ == "shape") sizes_ = &listings.back().shape.emplace();
    if (!in_metadata_ && key_ == "data_offsets") sizes_ = &listings.back().offsets;
    return true;
  }

  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }

  bool parse_error(size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    refuse_altered(path_, "its header is not valid JSON");
  }

 private:
  static constexpr int kInMember = 2;  // the depth within a tensor's object, or the metadata

  void check_nesting(bool is_right) const {
    if (!is_right) refuse_altered(path_, "its header is wrongly nested");
  }

  bool other_value() {
    check_nesting(depth_ >= kInMember);
    if (in_metadata_ && is_ours_) refuse_altered(path_, "its metadata is not all text");
    if (sizes_ != nullptr) refuse_altered(path_, fmt::format("a tensor has no valid {}", key_));
    return count_part();
  }

  bool count_part() {
    if (++parts_ <= bounds_for(is_ours_).tensors * kMostPartsOfTensor) return true;
    refuse_altered(path_, "its header has too many parts");
  }

  bool leave() {
    --depth_;
    sizes_ = nullptr;
    return true;
  }

  const std::string& path_;
  bool is_ours_;
  int depth_ = 0;
  size_t parts_ = 0;
  std::string key_;  // the latest
  bool in_metadata_ = false, met_metadata_ = false;
  std::vector<int64_t>* sizes_ = nullptr;  // the list that is being read
};

// Validates everything: a checksum detects accidents, but a malicious file can have a valid one.
class Parser {
 public:
  Parser(const std::string& path, std::string_view file, bool is_ours)
      : path_(path), file_(file), is_ours_(is_ours) {}

  std::pair<Metadata, std::vector<StoredTensor>> parse() const {
    const std::string_view text = find_header();
    HeaderReader header(path_, is_ours_);
    Json::sax_parse(text, &header);
    std::pair result(std::move(header.metadata),
                     read_tensors(std::move(header.listings), kLengthBytes + text.size()));
    if (is_ours_ && checksum(file_) != file_.substr(kChecksumStart, kChecksumDigits)) {
      refuse_altered(path_, "its checksum does not match");
    }
    return result;
  }

 private:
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
    if (length > bounds_for(is_ours_).bytes || (is_ours_ && !could_be_ours)) {
      refuse_altered(path_, "its header has an impossible length");
    }
    if (file_.size() < kLengthBytes + length) refuse_cut(kLengthBytes + length);
    return file_.substr(kLengthBytes, length);
  }

  std::vector<StoredTensor> read_tensors(std::vector<Listing> listings, size_t data_start) const {
    std::ranges::sort(listings, {}, &Listing::name);
    if (std::ranges::adjacent_find(listings, {}, &Listing::name) != listings.end()) {
      refuse_altered(path_, "two tensors have the same name");
    }
    std::vector<StoredTensor> tensors;
    tensors.reserve(listings.size());
    for (const Listing& listing : listings) tensors.push_back(described_by(listing));

    const uint64_t size = data_start + data_size(listings);
    if (file_.size() < size) refuse_cut(size);
    if (file_.size() > size) refuse_altered(path_, "there are bytes after its last tensor");
    const std::span<const std::byte> data = std::as_bytes(std::span(file_)).subspan(data_start);
    for (size_t i = 0; i < tensors.size(); ++i) {
      const std::vector<int64_t>& offsets = listings[i].offsets;
      tensors[i].bytes = data.subspan(offsets[0], offsets[1] - offsets[0]);
    }
    return tensors;
  }

  // Still without its bytes.
  StoredTensor described_by(const Listing& listing) const {
    const auto type = std::ranges::find(kTypes, listing.type, &TypeInfo::name);
    const bool is_known = type != kTypes.end();
    if (!is_known && (is_ours_ || listing.type.empty())) {
      refuse_altered(path_, "a tensor has an unknown type");
    }
    if (!listing.shape) refuse_altered(path_, "a tensor has no valid shape");
    StoredTensor tensor{listing.name, static_cast<StoredType>(type - kTypes.begin()),
                        *listing.shape};
    const std::vector<int64_t>& offsets = listing.offsets;
    if (offsets.size() != 2 || offsets[1] < offsets[0] ||
        (is_known && byte_count(tensor) != offsets[1] - offsets[0]) ||
        (is_ours_ && offsets[0] % type->width != 0)) {
      refuse_altered(path_, "a tensor's place does not fit its shape");
    }
    return tensor;
  }

  int64_t data_size(std::span<const Listing> listings) const {
    std::vector<std::pair<int64_t, int64_t>> places;
    for (const Listing& each : listings) places.emplace_back(each.offsets[0], each.offsets[1]);
    std::ranges::sort(places);
    int64_t size = 0;
    for (const auto& [begin, end] : places) {
      if (begin != size) refuse_altered(path_, "its tensors overlap or leave a gap");
      size = end;
    }
    return size;
  }

  [[noreturn]] void refuse_cut(uint64_t least_bytes) const {
    refuse("{} was cut short: it has {} bytes and needs at least {}; copy or download it again",
           path_, file_.size(), least_bytes);
  }

  const std::string& path_;
  std::string_view file_;
  bool is_ours_;
};

// With its length and its checksum.
std::string file_header(const std::string& path, const std::vector<StoredTensor>& ordered,
                        const Metadata& metadata) {
  std::string header;
  try {
    header = header_text(ordered, metadata);
  } catch (const Json::type_error&) {
    refuse("cannot write {}: a name or a setting to be stored in it is not UTF-8", path);
  }
  if (ordered.size() > kOurBounds.tensors || header.size() > kOurBounds.bytes) {
    fail("cannot write {}: it would have over {} tensors, or over {} bytes of names and settings",
         path, kOurBounds.tensors, kOurBounds.bytes);
  }
  const auto length = std::bit_cast<std::array<char, kLengthBytes>>(uint64_t{header.size()});
  header.insert(0, length.data(), length.size());
  header.replace(kChecksumStart, kChecksumDigits, checksum(header, ordered));
  return header;
}

}  // namespace

void write_safetensors(const std::string& path, std::span<const StoredTensor> tensors,
                       const Metadata& metadata) {
  const std::vector<StoredTensor> ordered = in_file_order(path, tensors);
  const std::string header = file_header(path, ordered, metadata);
  OutputFile file(path);
  file.write(header);
  for (const StoredTensor& tensor : ordered) file.write(as_chars(tensor.bytes));
  file.commit();
}

std::string safetensors_bytes(std::span<const StoredTensor> tensors, const Metadata& metadata) {
  const std::vector<StoredTensor> ordered = in_file_order("the model", tensors);
  std::string bytes = file_header("the model", ordered, metadata);
  for (const StoredTensor& tensor : ordered) bytes += as_chars(tensor.bytes);
  return bytes;
}

bool was_written_by_regard(const std::string& path) {
  if (std::error_code absent; !std::filesystem::is_regular_file(path, absent)) return false;
  std::string start(kChecksumStart, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), kChecksumStart);
  return start.ends_with(kOpening);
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
