#include "formats/zip.h"

#include <archive.h>
#include <archive_entry.h>

#include <array>
#include <new>

#include "base/ascii.h"
#include "base/fail.h"
#include "io/decompressor.h"

namespace regard {
namespace {

[[noreturn]] void refuse_zip() {
  refuse("the file is damaged or cut short; copy, download or save it again");
}

class ZipReader {
 public:
  explicit ZipReader(std::string_view zip) {
    if (!reader_) throw std::bad_alloc();
    // By its directory, so that members are passed over without being unzipped.
    archive_read_support_format_zip_seekable(reader_.get());
    if (archive_read_open_memory(reader_.get(), zip.data(), zip.size()) != ARCHIVE_OK) refuse_zip();
  }

  // The next member's name, which is empty if it cannot be read.
  std::optional<std::string> next() {
    const int status = archive_read_next_header(reader_.get(), &entry_);
    if (status == ARCHIVE_EOF) return std::nullopt;
    if (status < ARCHIVE_WARN) refuse_zip();
    const char* path = archive_entry_pathname(entry_);
    return path != nullptr ? path : "";
  }

  std::string read(uint64_t most_bytes) {
    if (archive_entry_is_encrypted(entry_) != 0) refuse("it has a password; save it without one");
    std::string bytes;
    std::array<char, size_t{1} << 16> chunk;
    // The stated size spares the work, but may be false.
    for (uint64_t size = archive_entry_size(entry_); size <= most_bytes; size = bytes.size()) {
      const la_ssize_t count = archive_read_data(reader_.get(), chunk.data(), chunk.size());
      if (count < 0) refuse_zip();
      if (count == 0) return bytes;
      bytes.append(chunk.data(), count);
    }
    refuse(
        "a part of it swells to more than {} times the file's size, or past the limit for its "
        "kind; save it as CSV or plain text",
        kMostSwelling);
  }

 private:
  std::unique_ptr<archive, int (*)(archive*)> reader_{archive_read_new(), archive_read_free};
  archive_entry* entry_ = nullptr;
};

}  // namespace

std::vector<ZipMember> read_zip(std::string_view zip, uint64_t most_bytes) {
  constexpr size_t kMostMembers = 10'000;
  ZipReader reader(zip);
  std::vector<ZipMember> members;
  while (const std::optional<std::string> name = reader.next()) {
    if (name->empty()) refuse("a part of it has a name that cannot be read; save it again");
    if (members.size() == kMostMembers) refuse("it has more than {} parts; split it", kMostMembers);
    if (name->ends_with('/')) continue;
    most_bytes -= members.emplace_back(ZipMember{*name, reader.read(most_bytes)}).bytes.size();
  }
  return members;
}

std::optional<std::string> zip_member(std::string_view zip, std::string_view name,
                                      uint64_t most_bytes) {
  ZipReader reader(zip);
  while (const std::optional<std::string> path = reader.next()) {
    if (ascii_lower(*path) == ascii_lower(name)) return reader.read(most_bytes);
  }
  return std::nullopt;
}

ZipWriter::ZipWriter() : writer_(archive_write_new(), archive_write_free) {
  if (!writer_) throw std::bad_alloc();
  // An exception must not pass through C.
  const auto append = [](archive* /*writer*/, void* zip, const void* bytes,
                         size_t size) -> la_ssize_t {
    try {
      static_cast<std::string*>(zip)->append(static_cast<const char*>(bytes), size);
      return static_cast<la_ssize_t>(size);
    } catch (const std::bad_alloc&) {
      return ARCHIVE_FATAL;
    }
  };
  check(archive_write_set_format_zip(writer_.get()) == ARCHIVE_OK &&
        archive_write_set_bytes_in_last_block(writer_.get(), 1) == ARCHIVE_OK &&
        archive_write_open(writer_.get(), &zip_, nullptr, append, nullptr) == ARCHIVE_OK);
}

void ZipWriter::check(bool has_worked) const {
  if (has_worked) return;
  const char* cause = archive_error_string(writer_.get());
  fail("the zip archive could not be written: {}", cause != nullptr ? cause : "out of memory");
}

void ZipWriter::add(const std::string& name, std::string_view bytes) {
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                       archive_entry_free);
  check(entry != nullptr);
  archive_entry_set_pathname(entry.get(), name.c_str());
  archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
  archive_entry_set_size(entry.get(), std::ssize(bytes));
  check(archive_write_header(writer_.get(), entry.get()) >= ARCHIVE_WARN &&
        archive_write_data(writer_.get(), bytes.data(), bytes.size()) == std::ssize(bytes));
}

std::string ZipWriter::finish() && {
  check(archive_write_close(writer_.get()) == ARCHIVE_OK);
  return std::move(zip_);
}

}  // namespace regard
