#pragma once

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "base/fail.h"
#include "io/descriptor.h"
#include "io/file_kinds.h"

// Bytes pass through File, Gunzip, Opening and Decoder, and LineReader::Stream cuts them into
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
        descriptor_(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (!descriptor_) {
      const std::string_view suspect = errno == EACCES ? "its permissions" : "the path";
      refuse("cannot read {}: {}; check {}", name_, errno_text(), suspect);
    }
    struct stat status {};
    if (fstat(descriptor_.get(), &status) == 0 && S_ISDIR(status.st_mode)) {
      refuse("cannot read {}: it is a directory; name a file in it", name_);
    }
  }

  const std::string& name() const { return name_; }

  // What a regular file says of its length once unzipped, and 0 for a pipe. gzip's last four bytes
  // count only its last member, and anyone can change them.
  uint64_t announced_size() const {
    struct stat status {};
    if (fstat(descriptor_.get(), &status) != 0 || !S_ISREG(status.st_mode)) return 0;
    std::string start(kGzipMagic.size(), '\0');
    uint32_t unzipped = 0;
    const bool is_gzip =
        pread(descriptor_.get(), start.data(), start.size(), 0) > 0 && start == kGzipMagic &&
        pread(descriptor_.get(), &unzipped, sizeof(unzipped), status.st_size - 4) > 0;
    return is_gzip ? unzipped : status.st_size;
  }

  Flow read(std::string& out, Wait wait) {
    if (ended_) return Flow::ended;  // a terminal reports its end only once
    pollfd request{descriptor_.get(), POLLIN, 0};
    const int events = poll(&request, 1, wait == Wait::yes ? -1 : 0);
    if (events == 0) return Flow::stalled;

    const ssize_t count = events < 0 ? -1 : ::read(descriptor_.get(), chunk_.data(), chunk_.size());
    if (count < 0) {
      if (errno == EINTR || errno == EAGAIN) return Flow::flowing;
      fail("cannot read {}: {}", name_, errno_text());
    }
    out.append(chunk_.data(), count);
    ended_ = count == 0;
    return ended_ ? Flow::ended : Flow::flowing;
  }

 private:
  std::string name_;
  Descriptor descriptor_;
  bool ended_ = false;
  std::array<char, kChunkBytes> chunk_;
};

// Inflates a file that starts as gzip does, and passes any other through.
class Gunzip {
 public:
  explicit Gunzip(File& file) : file_(file) {
    constexpr int kExpectGzipHeader = 16;
    if (inflateInit2(&zlib_, MAX_WBITS + kExpectGzipHeader) != Z_OK) fail("zlib could not start");
  }
  Gunzip(const Gunzip&) = delete;
  Gunzip& operator=(const Gunzip&) = delete;
  ~Gunzip() { inflateEnd(&zlib_); }

  // For a caller that keeps what it reads: a small file must not fill the memory.
  void refuse_bombs() { refuses_bombs_ = true; }
  bool is_gzip() const { return state_ == State::in_member || state_ == State::between_members; }

  Flow read(std::string& out, Wait wait) {
    if (state_ == State::undecided) return decide(out, wait);
    if (state_ == State::plain) return file_.read(out, wait);
    if (inflate_some(out)) {
      if (refuses_bombs_) look_for_bomb(out);
      return Flow::flowing;
    }

    const Flow flow = file_.read(input_, wait);
    if (flow == Flow::ended && state_ == State::in_member) {
      refuse("the gzip data is cut short; copy or download the file again");
    }
    return flow;
  }

 private:
  // Gzip files joined by `cat` are one file of several members.
  enum class State { undecided, plain, in_member, between_members };

  Flow decide(std::string& out, Wait wait) {
    const Flow flow = file_.read(input_, wait);
    if (input_.starts_with(kGzipMagic)) {
      state_ = State::in_member;
    } else if (flow == Flow::ended || !kGzipMagic.starts_with(input_)) {
      state_ = State::plain;
      out += std::exchange(input_, {});
    }
    return flow;
  }

  // Text shrinks to a third, and markup to a twentieth. What swells far more is unzipped ahead of
  // the caller, who would be slow to get through it.
  void look_for_bomb(std::string& out) {
    constexpr uint64_t kMostSwelling = 200;
    constexpr uint64_t kHarmlessBytes = uint64_t{32} << 20;
    while (unzipped_ > kMostSwelling * zipped_ && inflate_some(out)) {
      if (unzipped_ <= std::max(kHarmlessBytes, kMostSwelling * zipped_)) continue;
      out.clear();
      refuse("the gzip data swells to more than {} times its size; if it should, unzip it first",
             kMostSwelling);
    }
  }

  // False if it needs more input.
  bool inflate_some(std::string& out) {
    if (state_ == State::between_members) {
      input_.erase(0, input_.find_first_not_of('\0'));  // padding, which gzip allows too
      if (input_.empty()) return false;
      inflateReset(&zlib_);
      state_ = State::in_member;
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

    if (status == Z_STREAM_END) state_ = State::between_members;
    // An error can wait until the text before it is passed on: zlib will repeat it.
    if (count > 0 || status == Z_OK || status == Z_STREAM_END) return true;
    if (status == Z_BUF_ERROR) return false;
    if (status == Z_MEM_ERROR) fail("zlib ran out of memory");
    refuse("the gzip data is corrupt; copy or download the file again");
  }

  File& file_;
  State state_ = State::undecided;
  bool refuses_bombs_ = false;
  uint64_t zipped_ = 0, unzipped_ = 0;  // so far
  z_stream zlib_{};
  std::string input_;
  std::array<char, kChunkBytes> chunk_;
};

// Lets the first bytes be seen before they are decoded.
class Opening {
 public:
  explicit Opening(Gunzip& bytes) : bytes_(bytes) {}

  std::string_view peek() {
    while (held_.empty() && fetch(held_, Wait::yes) != Flow::ended) continue;
    return held_;
  }

  Flow read(std::string& out, Wait wait) {
    if (held_.empty()) return fetch(out, wait);
    out += std::exchange(held_, {});
    return Flow::flowing;
  }

  // The bytes that have come so far.
  uint64_t count() const { return count_; }

 private:
  Flow fetch(std::string& out, Wait wait) {
    const size_t before = out.size();
    const Flow flow = bytes_.read(out, wait);
    count_ += out.size() - before;
    if (!out.empty() && !std::exchange(began_, true) && starts_like_workbook(out)) {
      refuse("this is a workbook or a zip archive, not text; unpack an archive, or {}",
             kHowToSaveWorkbook);
    }
    return flow;
  }

  Gunzip& bytes_;
  std::string held_;
  uint64_t count_ = 0;
  bool began_ = false;
};

// Converts to UTF-8, in whole characters. On bad bytes it appends the text before them and throws.
class Decoder {
 public:
  Decoder(Opening& bytes, const std::string& encoding) : bytes_(bytes), encoding_(encoding) {
    UErrorCode status = U_ZERO_ERROR;
    converter_.adoptInstead(ucnv_open(encoding.c_str(), &status));
    ucnv_setToUCallBack(converter_.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                        &status);
    if (U_FAILURE(status) || encoding.empty()) {
      refuse("--encoding '{}' is not known; use a name such as utf-8, utf-16 or windows-1252",
             encoding);
    }
  }

  Flow read(std::string& out, Wait wait) {
    input_.clear();
    const Flow flow = bytes_.read(input_, wait);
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
    if (U_FAILURE(status)) {
      refuse(
          "the text is not valid {}; name its encoding with --encoding, such as windows-1252 or "
          "utf-16",
          encoding_);
    }
    return flow;
  }

 private:
  Opening& bytes_;
  std::string encoding_;
  icu::LocalUConverterPointer converter_;
  std::string input_;
  std::array<UChar, kChunkBytes> units_;
};

}  // namespace regard::input
