#include "io/line_reader.h"

#include <algorithm>
#include <utility>

#include "base/unicode.h"
#include "io/input_stages.h"

namespace regard {

class LineReader::Stream {
  using Flow = input::Flow;
  using Wait = input::Wait;

 public:
  Stream(const std::string& path, const ReadOptions& options)
      : file_(path),
        unzip_(file_, options.decompressor),
        opening_(unzip_),
        decoder_(opening_, options, file_.name()),
        encoding_flag_(options.encoding_flag),
        keeps_mark_(options.keep_byte_order_mark) {}

  std::string_view first_bytes() try { return opening_.peek(); } catch (const InputError& error) {
    refuse("{}: {}", name(), error.what());
  }

  std::string read_all(As form, size_t most_bytes) try {
    // More could not be held, and then refused, in little memory.
    constexpr uint64_t kMostUnannounced = uint64_t{128} << 20;
    expect_to_be_held();
    opening_.peek();
    const bool is_gzip = unzip_.compression() == Compression::gzip;
    const uint64_t announced = file_.announced_size();
    if (announced > most_bytes) {
      refuse("a file of this kind may be {} MiB long, and this is longer{}; split it",
             most_bytes >> 20, is_gzip ? " once unzipped, or was cut short" : "");
    }
    std::string all;
    const auto read = [&] {
      return form == As::text ? decoder_.read(all, Wait::yes) : opening_.read(all, Wait::yes);
    };
    while (read() != Flow::ended) {
      if (opening_.count() <= std::max(announced, kMostUnannounced)) continue;
      refuse(
          "only {} MiB of this kind may come through a pipe, or from compressed data that does "
          "not state its length rightly; save it as a plain file first",
          kMostUnannounced >> 20);
    }
    return all;
  } catch (const InputError& error) {
    refuse("{}: {}", name(), error.what());
  }

  void expect_to_be_held() { unzip_.refuse_bombs(); }

  // Reads on until there is a line, a fault or the end. False if it would have had to wait.
  bool advance(Wait wait) {
    while (!line_is_whole_ && !line_is_too_long()) {
      if (!unread_.empty()) {
        take_up_to_newline();
      } else if (ended_) {
        line_is_whole_ = fault_.empty() && !line_.empty();
        lacks_newline_ = true;
        drop_returns();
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
    if (line_number_ == 0) check_first_line();
    line = cut_at_character(line_, kMaxLineBytes);
    last_was_cut_ = line.size() < line_.size();
    ++line_number_;
    // The rest is skipped later, so that a caller can refuse even an endless line at once.
    skipping_ = !line_is_whole_;
    line_is_whole_ = false;
    line_.clear();
    return true;
  }

  // For a caller that can wait: an editor may have put one LF after lines that end in CR.
  void check_is_not_whole_file(std::string_view first_line) {
    if (first_line.find('\r') == first_line.npos) return;
    advance(Wait::yes);
    if (!line_is_whole_ && line_.empty() && fault_.empty()) refuse_bare_returns();
  }

  std::string_view marked_encoding() const { return decoder_.marked_encoding(); }
  bool has_crlf() const { return has_crlf_; }
  int64_t line_number() const { return line_number_; }
  bool last_was_cut() const { return last_was_cut_; }
  const std::string& name() const { return file_.name(); }

 private:
  // One byte more may yet turn out to be the CR of a CRLF.
  bool line_is_too_long() const { return line_.size() > kMaxLineBytes + 1; }

  // Such files pass for lines of UTF-8, and would be misread without a word.
  void check_first_line() const {
    const size_t zeros = std::ranges::count(line_, '\0');
    if (line_.size() > 3 && 3 * zeros > line_.size() && zeros < line_.size()) {
      refuse("{}, line 1: the text is full of zero bytes; if it is UTF-16, add {} {}", name(),
             encoding_flag_, line_.front() == '\0' ? "utf-16be" : "utf-16le");
    }
    if ((lacks_newline_ || !line_is_whole_) && line_.find('\r') < line_.size() - 1) {
      refuse_bare_returns();
    }
  }

  [[noreturn]] void refuse_bare_returns() const {
    refuse("{}: the lines end in a bare CR; save the file with LF or CRLF line ends", name());
  }

  // Text that was converted for Windows twice has two.
  void drop_returns() { line_.erase(line_.find_last_not_of('\r') + 1); }

  void take_up_to_newline() {
    const size_t newline = unread_.find('\n');
    if (!skipping_) line_ += unread_.substr(0, newline);
    if (newline == std::string_view::npos) {
      unread_ = {};
      return;
    }
    unread_.remove_prefix(newline + 1);
    if (line_number_ == 0) has_crlf_ = line_.ends_with('\r');
    drop_returns();
    line_is_whole_ = !std::exchange(skipping_, false);
  }

  Flow refill(Wait wait) {
    constexpr std::string_view kByteOrderMark = "\uFEFF";
    text_.clear();
    Flow flow = Flow::ended;
    try {
      flow = decoder_.read(text_, wait);
    } catch (const InputError& error) {
      fault_ = error.what();  // its line is known only when the text before it has been counted
    }
    ended_ = flow == Flow::ended;
    unread_ = text_;
    if (!text_.empty() && !std::exchange(began_, true) && text_.starts_with(kByteOrderMark) &&
        !(keeps_mark_ && marked_encoding() == "UTF-8")) {
      unread_.remove_prefix(kByteOrderMark.size());
    }
    return flow;
  }

  input::File file_;
  input::Unzip unzip_;
  input::Opening opening_;
  input::Decoder decoder_;
  std::string_view encoding_flag_;
  bool keeps_mark_;
  bool began_ = false;
  bool ended_ = false;
  std::string fault_;  // why it ended early

  std::string text_;         // the latest chunk
  std::string_view unread_;  // its tail
  std::string line_;         // the next line, as far as it has come
  bool line_is_whole_ = false;
  bool lacks_newline_ = false;
  bool has_crlf_ = false;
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
  stream_->expect_to_be_held();
  if (!next(line)) return false;
  if (last_was_cut()) {
    refuse(
        "{}, line {}: the line is longer than {} MiB; give each sentence its own line, ended by "
        "LF or CRLF",
        name(), line_number(), kMaxLineBytes >> 20);
  }
  if (line_number() == 1) stream_->check_is_not_whole_file(line);
  return true;
}

std::string_view LineReader::first_bytes() { return stream_->first_bytes(); }
std::string LineReader::read_all(As form, size_t most_bytes) {
  return stream_->read_all(form, most_bytes);
}

bool LineReader::ready() { return stream_->advance(input::Wait::no); }
std::string_view LineReader::marked_encoding() const { return stream_->marked_encoding(); }
std::string_view LineReader::line_end() const { return stream_->has_crlf() ? "\r\n" : "\n"; }
int64_t LineReader::line_number() const { return stream_->line_number(); }
bool LineReader::last_was_cut() const { return stream_->last_was_cut(); }
const std::string& LineReader::name() const { return stream_->name(); }

void check_text(std::string_view text, std::string_view role, size_t index) {
  if (text.size() > LineReader::kMaxLineBytes) {
    refuse("the {} at index {} is longer than {} MiB; split it", role, index,
           LineReader::kMaxLineBytes >> 20);
  }
  if (!is_valid_utf8(text)) refuse("the {} at index {} is not UTF-8; convert it", role, index);
}

std::vector<std::string> read_lines(const std::string& path, const ReadOptions& options) {
  LineReader reader(path, options);
  std::vector<std::string> lines;
  for (std::string line; reader.next_whole(line);) lines.push_back(line);
  return lines;
}

}  // namespace regard
