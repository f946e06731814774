#include "tables/archives.h"

#include <archive.h>
#include <archive_entry.h>

#include <exception>
#include <new>
#include <utility>

#include "base/fail.h"

namespace regard {
namespace {

using Archive = std::unique_ptr<archive, int (*)(archive*)>;

Archive new_archive() {
  Archive reader(archive_read_new(), archive_read_free);
  if (!reader) throw std::bad_alloc();
  return reader;
}

// The number of bytes appended, which is 0 at the end and negative on a fault.
la_ssize_t read_chunk(archive* reader, std::string& out) {
  constexpr size_t kChunk = size_t{1} << 16;
  const size_t before = out.size();
  out.resize(before + kChunk);
  const la_ssize_t count = archive_read_data(reader, out.data() + before, kChunk);
  out.resize(before + std::max<la_ssize_t>(count, 0));
  return count;
}

class ArchiveDecompressor final : public Decompressor {
 public:
  ArchiveDecompressor(Compression compression, Fetch fetch)
      : compression_(compression), fetch_(std::move(fetch)) {
    const auto support = compression == Compression::bzip2 ? archive_read_support_filter_bzip2
                         : compression == Compression::xz  ? archive_read_support_filter_xz
                                                           : archive_read_support_filter_zstd;
    // Without the codec built in, it would run another program.
    if (support(reader_.get()) != ARCHIVE_OK) {
      refuse("this system's libarchive does not read {}; unzip it first", name_of(compression));
    }
    archive_read_support_format_raw(reader_.get());
    archive_read_support_format_empty(reader_.get());
  }

  bool read(std::string& out) override {
    if (!std::exchange(began_, true)) begin();
    if (ended_) return false;
    const la_ssize_t count = read_chunk(reader_.get(), out);
    if (count < 0) refuse_data();
    ended_ = count == 0;
    return !ended_;
  }

  uint64_t consumed() const override { return archive_filter_bytes(reader_.get(), -1); }

 private:
  void begin() {
    archive_entry* entry = nullptr;
    if (archive_read_open(reader_.get(), this, nullptr, supply, nullptr) != ARCHIVE_OK ||
        archive_filter_code(reader_.get(), 0) == ARCHIVE_FILTER_NONE) {
      refuse_data();
    }
    const int status = archive_read_next_header(reader_.get(), &entry);
    ended_ = status == ARCHIVE_EOF;
    if (!ended_ && status != ARCHIVE_OK) refuse_data();
  }

  // An exception must not pass through C.
  static la_ssize_t supply(archive* /*reader*/, void* owner, const void** bytes) {
    auto& self = *static_cast<ArchiveDecompressor*>(owner);
    try {
      self.input_.clear();
      self.fetch_(self.input_);
      *bytes = self.input_.data();
      return std::ssize(self.input_);
    } catch (...) {
      self.fault_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  [[noreturn]] void refuse_data() const {
    if (fault_) std::rethrow_exception(fault_);
    refuse("the {} data is corrupt or cut short; copy or download the file again",
           name_of(compression_));
  }

  Compression compression_;
  Fetch fetch_;
  std::string input_;
  std::exception_ptr fault_;
  bool began_ = false, ended_ = false;
  Archive reader_ = new_archive();
};

}  // namespace

std::unique_ptr<Decompressor> open_decompressor(Compression compression,
                                                Decompressor::Fetch fetch) {
  return std::make_unique<ArchiveDecompressor>(compression, std::move(fetch));
}

}  // namespace regard
