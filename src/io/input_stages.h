#pragma once

#include <unicode/ucnv.h>
#include <unicode/unistr.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "base/fail.h"
#include "io/decompressor.h"
#include "io/file_kinds.h"
#include "io/line_reader.h"
#include "os/files.h"

// Bytes pass through File, Unzip, Opening and Decoder, and LineReader::Stream cuts them into
// lines. Each stage has a `read` that appends a bounded chunk, perhaps an empty one, and holds back
// nothing that it could pass on. That is what answers a pipe at once, and what gzread does not do.

namespace regard::input {

constexpr size_t kChunkBytes = size_t{1} << 16;
constexpr std::string_view kGzipMagic = "\x1f\x8b";

enum class Wait { no, yes };
enum class Flow { flowing, stalled, ended };

inline std::string errno_text() { return std::generic_category().message(errno); }

class File {
 public:
  explicit File(const std::string& path)
      : name_(path == "-" ? "standard input" : path),
        file_(path == "-" ? os::File::inherited(0) : os::File::to_read(path)) {
    if (!file_) {
      const std::string_view suspect = errno == EACCES ? "its permissions" : "the path";
      if (errno == EBUSY)
        refuse("cannot read {}: another program has it open; close it there", name_);
      refuse("cannot read {}: {}; check {}", name_, errno_text(), suspect);
    }
    if (const auto status = file_.status();
        status && status->kind == os::FileStatus::Kind::folder) {
      refuse("cannot read {}: it is a directory; name a file in it", name_);
    }
  }

  const std::string& name() const { return name_; }

  // What a regular file says of its length once unzipped, and 0 for a pipe. gzip's last four bytes
  // count only its last member, and anyone can change them.
  uint64_t announced_size() const {
    const std::optional<os::FileStatus> status = file_.status();
    if (!status || status->kind != os::FileStatus::Kind::regular) return 0;
    std::string start(kGzipMagic.size(), '\0');
    std::array<char, 4> end{};
    const bool is_gzip = file_.read_at(0, start) > 0 && start == kGzipMagic &&
                         file_.read_at(status->size - end.size(), end) > 0;
    return is_gzip ? std::bit_cast<uint32_t>(end) : status->size;
  }

  bool has_arrived() const { return ended_ || file_.has_input(); }

  Flow read(std::string& out, Wait wait) {
    if (ended_) return Flow::ended;  // a terminal reports its end only once
    if (wait == Wait::no && !file_.has_input()) return Flow::stalled;
    const ptrdiff_t count = file_.read(chunk_);
    if (count < 0) fail("cannot read {}: {}", name_, errno_text());
    out.append(chunk_.data(), count);
    ended_ = count == 0;
    return ended_ ? Flow::ended : Flow::flowing;
  }

 private:
  std::string name_;
  os::File file_;
  bool ended_ = false;
  std::array<char, kChunkBytes> chunk_;
};

// Decompresses a file that starts as compressed ones do, and passes any other through.
class Unzip {
 public:
  Unzip(File& file, Decompressor::Open open_other) : file_(file), open_other_(open_other) {
    constexpr int kExpectGzipHeader = 16;
    if (inflateInit2(&zlib_, MAX_WBITS + kExpectGzipHeader) != Z_OK) fail("zlib could not start");
  }
  Unzip(const Unzip&) = delete;
  Unzip& operator=(const Unzip&) = delete;
  ~Unzip() { inflateEnd(&zlib_); }

  // For a caller that keeps what it reads: a small file must not fill the memory.
  void refuse_bombs() { refuses_bombs_ = true; }
  Compression compression() const { return compression_; }

  Flow read(std::string& out, Wait wait) {
    if (compression_ == Compression::undecided) return decide(out, wait);
    if (compression_ == Compression::none) return file_.read(out, wait);
    if (other_ && wait == Wait::no && !file_.has_arrived()) return Flow::stalled;
    if (unzip_some(out)) {
      if (refuses_bombs_) look_for_bomb(out);
      return Flow::flowing;
    }
    if (other_) return Flow::ended;

    const Flow flow = file_.read(input_, wait);
    if (flow == Flow::ended && in_member_) {
      refuse("the gzip data is cut short; copy or download the file again");
    }
    return flow;
  }

 private:
  Flow decide(std::string& out, Wait wait) {
    const Flow flow = file_.read(input_, wait);
    compression_ = compression_of(input_);
    if (compression_ == Compression::undecided && flow != Flow::ended) return flow;
    if (compression_ == Compression::undecided || compression_ == Compression::none) {
      compression_ = Compression::none;
      out += std::exchange(input_, {});
    } else if (compression_ != Compression::gzip) {
      if (open_other_ == nullptr) refuse("this is {} data; unzip it first", name_of(compression_));
      other_ = open_other_(compression_, [this](std::string& bytes) {
        while (input_.empty() && file_.read(input_, Wait::yes) != Flow::ended) continue;
        bytes += input_;
        return !std::exchange(input_, {}).empty();
      });
    }
    return flow;
  }

  // What swells far more than text does is unzipped ahead of the caller, who would be slow to get
  // through it.
  void look_for_bomb(std::string& out) {
    while (unzipped_ > kMostSwelling * zipped_ && unzip_some(out)) {
      if (unzipped_ <= most_bytes_from(zipped_)) continue;
      out.clear();
      refuse("the {} data swells to more than {} times its size; if it should, unzip it first",
             name_of(compression_), kMostSwelling);
    }
  }

  bool unzip_some(std::string& out) {
    if (!other_) return inflate_some(out);
    const size_t before = out.size();
    const bool has_more = other_->read(out);
    unzipped_ += out.size() - before;
    zipped_ = other_->consumed();
    return has_more;
  }

  // False if it needs more input.
  bool inflate_some(std::string& out) {
    if (!in_member_) {
      input_.erase(0, input_.find_first_not_of('\0'));  // padding, which gzip allows too
      if (input_.empty()) return false;
      inflateReset(&zlib_);
      in_member_ = true;
    }
    zlib_.next_in = reinterpret_cast<Bytef*>(input_.data());
    zlib_.avail_in = input_.size();
    zlib_.next_out = reinterpret_cast<Bytef*>(chunk_.data());
    zlib_.avail_out = chunk_.size();
    const int status = inflate(&zlib_, Z_SYNC_FLUSH);
    const size_t count = chunk_.size() - zlib_.avail_out;
    out.append(chunk_.data(), count);
    unzipped_ += count;
    zipped_ += input_.size() - zlib_.avail_in;
    input_.erase(0, input_.size() - zlib_.avail_in);

    if (status == Z_STREAM_END) in_member_ = false;
    // An error can wait until the text before it is passed on: zlib will repeat it.
    if (count > 0 || status == Z_OK || status == Z_STREAM_END) return true;
    if (status == Z_BUF_ERROR) return false;
    if (status == Z_MEM_ERROR) fail("zlib ran out of memory");
    refuse("the gzip data is corrupt; copy or download the file again");
  }

  File& file_;
  Decompressor::Open open_other_;
  Compression compression_ = Compression::undecided;
  bool in_member_ = true;  // gzip files joined by `cat` are one file of several members
  bool refuses_bombs_ = false;
  uint64_t zipped_ = 0, unzipped_ = 0;  // so far
  z_stream zlib_{};
  std::string input_;
  std::array<char, kChunkBytes> chunk_;
  std::unique_ptr<Decompressor> other_;
};

// Lets the first bytes be seen before they are decoded, and passes on enough of them at once to
// hold a byte-order mark.
class Opening {
 public:
  explicit Opening(Unzip& bytes) : bytes_(bytes) {}

  std::string_view peek() {
    while (!has_enough_) gather(Wait::yes);
    return held_;
  }

  Flow read(std::string& out, Wait wait) {
    if (has_enough_ && held_.empty()) return fetch(out, wait);
    if (!has_enough_ && gather(wait) == Flow::stalled) return Flow::stalled;
    if (has_enough_) out += std::exchange(held_, {});
    return Flow::flowing;
  }

  // The bytes that have come so far.
  uint64_t count() const { return count_; }

 private:
  Flow gather(Wait wait) {
    constexpr size_t kLongestMark = 4;
    const Flow flow = fetch(held_, wait);
    has_enough_ = flow == Flow::ended || held_.size() >= kLongestMark || held_.ends_with('\n');
    return flow;
  }

  Flow fetch(std::string& out, Wait wait) {
    const size_t before = out.size();
    const Flow flow = bytes_.read(out, wait);
    count_ += out.size() - before;
    return flow;
  }

  Unzip& bytes_;
  std::string held_;
  uint64_t count_ = 0;
  bool has_enough_ = false;
};

// Converts to UTF-8, in whole characters. On bad bytes it appends the text before them and throws.
class Decoder {
 public:
  Decoder(Opening& bytes, const ReadOptions& options, std::string_view path)
      : bytes_(bytes), flag_(options.encoding_flag), path_(path) {
    use(options.encoding);
  }

  // The encoding that a byte-order mark named, if there was one.
  std::string_view marked_encoding() const { return marked_; }

  Flow read(std::string& out, Wait wait) {
    input_.clear();
    const Flow flow = bytes_.read(input_, wait);
    if (!input_.empty() && !std::exchange(began_, true)) begin();
    const char* next = input_.data();
    const char* const end = next + input_.size();

    icu::UnicodeString text;
    UErrorCode status = U_BUFFER_OVERFLOW_ERROR;
    while (status == U_BUFFER_OVERFLOW_ERROR) {
      status = U_ZERO_ERROR;
      UChar* filled = units_.data();
      ucnv_toUnicode(converter_.getAlias(), &filled, units_.data() + units_.size(), &next, end,
                     nullptr, flow == Flow::ended, &status);
      text.append(units_.data(), static_cast<int32_t>(filled - units_.data()));
    }
    text.toUTF8String(out);
    if (U_SUCCESS(status)) return flow;
    if (!marked_.empty()) {
      refuse("the text is not valid {}, which its byte-order mark says it is; save it again",
             marked_);
    }
    refuse("the text is not valid {}; name its encoding with {}, such as windows-1252 or utf-16",
           encoding_, flag_);
  }

 private:
  void use(const std::string& encoding) {
    UErrorCode status = U_ZERO_ERROR;
    converter_.adoptInstead(ucnv_open(encoding.c_str(), &status));
    ucnv_setToUCallBack(converter_.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                        &status);
    if (U_FAILURE(status) || encoding.empty()) {
      refuse("{} '{}' is not known; use a name such as utf-8, utf-16 or windows-1252", flag_,
             encoding);
    }
    encoding_ = encoding;
  }

  void begin() {
    if (const auto kind = binary_kind(path_, input_)) {
      refuse("this is {}, not plain text; {}", kind->name, kind->way_out);
    }
    // ICU also knows marks for UTF-7 and the like, which ordinary text may begin with.
    if (input_.find_first_of(std::string_view("\xEF\xFE\xFF\0", 4)) != 0) return;
    UErrorCode status = U_ZERO_ERROR;
    const char* marked = ucnv_detectUnicodeSignature(
        input_.data(), static_cast<int32_t>(input_.size()), nullptr, &status);
    if (marked != nullptr) use(marked_ = marked);
  }

  Opening& bytes_;
  std::string_view flag_, path_;
  std::string encoding_, marked_;
  bool began_ = false;
  icu::LocalUConverterPointer converter_;
  std::string input_;
  std::array<UChar, kChunkBytes> units_;
};

}  // namespace regard::input
