#include "base/line_reader.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <cerrno>
#include <string_view>
#include <system_error>
#include <utility>

#include "base/descriptor.h"
#include "base/fail.h"
#include "base/file_kinds.h"
#include "base/unicode.h"

// Bytes pass through File, Gunzip, Opening and Decoder, and LineReader::Stream cuts them into
// lines. Each stage has a `read` that appends a bounded chunk, perhaps an empty one, and holds back
// nothing that it could pass on. That is what answers a pipe at once, and what gzread does not do.

namespace regard {
namespace {

constexpr size_t kChunkBytes = size_t{1} << 16;
constexpr std::string_view kGzipMagic = "\x1f\x8b";
constexpr std::string_view kByteOrderMark = "\uFEFF";

enum class Wait { no, yes };
enum class Flow { flowing, stalled, ended };

std::string errno_text() { return std::generic_category().message(errno); }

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

  Flow read(std::string& out, Wait wait) {
    if (state_ == State::undecided) return decide(out, wait);
    if (state_ == State::plain) return file_.read(out, wait);
    if (inflate_some(out)) return Flow::flowing;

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

 private:
  Flow fetch(std::string& out, Wait wait) {
    const Flow flow = bytes_.read(out, wait);
    if (!out.empty() && !std::exchange(began_, true) && starts_like_workbook(out)) {
      refuse("this is a workbook or a zip archive, not text; unpack an archive, or {}",
             kHowToSaveWorkbook);
    }
    return flow;
  }

  Gunzip& bytes_;
  std::string held_;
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

}  // namespace

class LineReader::Stream {
 public:
  Stream(const std::string& path, const ReadOptions& options)
      : file_(path),
        gunzip_(file_),
        opening_(gunzip_),
        decoder_(opening_, options.encoding),
        expects_mark_(!options.keep_byte_order_mark) {
    if (is_named_like_workbook(path)) {
      refuse("{} is a workbook, not text; {}", path, kHowToSaveWorkbook);
    }
  }

  std::string_view first_bytes() try { return opening_.peek(); } catch (const InputError& error) {
    refuse("{}: {}", name(), error.what());
  }

  std::string read_all(As form, size_t most_bytes) try {
    std::string all;
    const auto read = [&] {
      return form == As::text ? decoder_.read(all, Wait::yes) : opening_.read(all, Wait::yes);
    };
    while (read() != Flow::ended) {
      if (all.size() > most_bytes) {
        refuse("a file of this kind may be {} MiB long; split it", most_bytes >> 20);
      }
    }
    return all;
  } catch (const InputError& error) {
    refuse("{}: {}", name(), error.what());
  }

  // Reads on until there is a line, a fault or the end. False if it would have had to wait.
  bool advance(Wait wait) {
    while (!line_is_whole_ && !line_is_too_long()) {
      if (!unread_.empty()) {
        take_up_to_newline();
      } else if (ended_) {
        line_is_whole_ = fault_.empty() && !line_.empty();
        break;
      } else if (refill(wait) == Flow::stalled) {
        return false;
      }
    }
    return true;
  }

  bool next(std::string& line) {
    advance(Wait::yes);
    if (!line_is_whole_ && !line_is_too_long()) {
      if (fault_.empty()) return false;
      refuse("{}, line {}: {}", name(), line_number_ + (skipping_ ? 0 : 1), fault_);
    }
    line = cut_at_character(line_, kMaxLineBytes);
    last_was_cut_ = line.size() < line_.size();
    ++line_number_;
    // The rest is skipped later, so that a caller can refuse even an endless line at once.
    skipping_ = !line_is_whole_;
    line_is_whole_ = false;
    line_.clear();
    return true;
  }

  int64_t line_number() const { return line_number_; }
  bool last_was_cut() const { return last_was_cut_; }
  const std::string& name() const { return file_.name(); }

 private:
  // One byte more may yet turn out to be the CR of a CRLF.
  bool line_is_too_long() const { return line_.size() > kMaxLineBytes + 1; }

  void take_up_to_newline() {
    const size_t newline = unread_.find('\n');
    if (!skipping_) line_ += unread_.substr(0, newline);
    if (newline == std::string_view::npos) {
      unread_ = {};
      return;
    }
    unread_.remove_prefix(newline + 1);
    if (line_.ends_with('\r')) line_.pop_back();
    line_is_whole_ = !std::exchange(skipping_, false);
  }

  Flow refill(Wait wait) {
    text_.clear();
    Flow flow = Flow::ended;
    try {
      flow = decoder_.read(text_, wait);
    } catch (const InputError& error) {
      fault_ = error.what();  // its line is known only when the text before it has been counted
    }
    ended_ = flow == Flow::ended;
    unread_ = text_;
    if (!text_.empty() && std::exchange(expects_mark_, false)) {
      if (unread_.starts_with(kByteOrderMark)) unread_.remove_prefix(kByteOrderMark.size());
    }
    return flow;
  }

  File file_;
  Gunzip gunzip_;
  Opening opening_;
  Decoder decoder_;
  bool expects_mark_;
  bool ended_ = false;
  std::string fault_;  // why it ended early

  std::string text_;         // the latest chunk
  std::string_view unread_;  // its tail
  std::string line_;         // the next line, as far as it has come
  bool line_is_whole_ = false;
  bool skipping_ = false;  // in the rest of a cut line

  int64_t line_number_ = 0;
  bool last_was_cut_ = false;
};

LineReader::LineReader(const std::string& path, const ReadOptions& options)
    : stream_(std::make_unique<Stream>(path, options)) {}
LineReader::LineReader(LineReader&&) noexcept = default;
LineReader& LineReader::operator=(LineReader&&) noexcept = default;
LineReader::~LineReader() = default;

bool LineReader::next(std::string& line) { return stream_->next(line); }

bool LineReader::next_whole(std::string& line) {
  if (!next(line)) return false;
  if (last_was_cut()) {
    refuse(
        "{}, line {}: the line is longer than {} MiB; give each sentence its own line, ended by "
        "LF or CRLF",
        name(), line_number(), kMaxLineBytes >> 20);
  }
  return true;
}

std::string_view LineReader::first_bytes() { return stream_->first_bytes(); }
std::string LineReader::read_all(As form, size_t most_bytes) {
  return stream_->read_all(form, most_bytes);
}

bool LineReader::ready() { return stream_->advance(Wait::no); }
int64_t LineReader::line_number() const { return stream_->line_number(); }
bool LineReader::last_was_cut() const { return stream_->last_was_cut(); }
const std::string& LineReader::name() const { return stream_->name(); }

std::vector<std::string> read_lines(const std::string& path, const ReadOptions& options) {
  LineReader reader(path, options);
  std::vector<std::string> lines;
  for (std::string line; reader.next_whole(line);) lines.push_back(line);
  return lines;
}

}  // namespace regard
