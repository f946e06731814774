#include "tables/pairs.h"

#include <algorithm>
#include <string_view>

#include "base/fail.h"
#include "base/unicode.h"

namespace regard {

class PairReader::Format {
 public:
  virtual ~Format() = default;
  virtual bool next(TextPair& pair, LongLines long_lines) = 0;
  virtual bool ready() = 0;
  virtual std::string where() const = 0;
};

namespace {

bool next_line(LineReader& reader, std::string& line, LongLines long_lines) {
  return long_lines == LongLines::cut ? reader.next(line) : reader.next_whole(line);
}

std::string count_all_lines(LineReader& reader) {
  for (std::string line; reader.next(line);) continue;
  return fmt::format("{} {}", reader.line_number(), reader.line_number() == 1 ? "line" : "lines");
}

class AlignedFiles final : public PairReader::Format {
 public:
  AlignedFiles(const std::string& source, const std::string& target, const ReadOptions& options)
      : source_(source, options), target_(target, options) {}

  bool next(TextPair& pair, LongLines long_lines) override {
    const bool has_source = next_line(source_, pair.source, long_lines);
    const bool has_target = next_line(target_, pair.target, long_lines);
    if (has_source != has_target) {
      refuse("{} has {} but {} has {}; line n of one must answer line n of the other",
             source_.name(), count_all_lines(source_), target_.name(), count_all_lines(target_));
    }
    pair.was_cut = source_.last_was_cut() || target_.last_was_cut();
    return has_source;
  }

  bool ready() override { return source_.ready() && target_.ready(); }

  std::string where() const override {
    return fmt::format("{} and {}, line {}", source_.name(), target_.name(), source_.line_number());
  }

 private:
  LineReader source_, target_;
};

class TabSeparatedTable final : public PairReader::Format {
 public:
  TabSeparatedTable(const std::string& path, const ReadOptions& options) : rows_(path, options) {}

  bool next(TextPair& pair, LongLines long_lines) override {
    if (!next_line(rows_, row_, long_lines)) return false;
    pair.was_cut = rows_.last_was_cut();
    if (is_blank(row_) || pair.was_cut) {
      pair = {.was_cut = pair.was_cut};
      return true;
    }
    const size_t tab = row_.find('\t');
    if (tab == std::string::npos) {
      refuse(
          "{}: the row has no tab; put one between the source and the target, or give two "
          "line-aligned files",
          where());
    }
    const std::string_view rest = std::string_view(row_).substr(tab + 1);
    // Every row but the first would pass for further columns, which are ignored.
    if (rest.find('\t', rest.find('\r')) != std::string_view::npos) {
      refuse("{}: the rows seem to end in a bare CR; save the file with LF or CRLF line ends",
             where());
    }
    pair.source.assign(row_, 0, tab);
    pair.target = rest.substr(0, rest.find('\t'));
    return true;
  }

  bool ready() override { return rows_.ready(); }

  std::string where() const override {
    return fmt::format("{}, line {}", rows_.name(), rows_.line_number());
  }

 private:
  LineReader rows_;
  std::string row_;
};

std::unique_ptr<PairReader::Format> open_format(const std::vector<std::string>& files,
                                                const ReadOptions& options) {
  if (files.size() == 1) return std::make_unique<TabSeparatedTable>(files[0], options);
  if (files.size() != 2) {
    refuse(
        "{} files were given for one set of pairs; give one table, or a source and a target file",
        files.size());
  }
  if (std::ranges::count(files, "-") == 2) {
    refuse("standard input cannot be both files; give '-' once, and send a tab-separated table");
  }
  return std::make_unique<AlignedFiles>(files[0], files[1], options);
}

}  // namespace

PairReader::PairReader(const std::vector<std::string>& files, const ReadOptions& options,
                       LongLines long_lines)
    : format_(open_format(files, options)), long_lines_(long_lines) {}
PairReader::PairReader(PairReader&&) noexcept = default;
PairReader& PairReader::operator=(PairReader&&) noexcept = default;
PairReader::~PairReader() = default;

bool PairReader::next(TextPair& pair) { return format_->next(pair, long_lines_); }
bool PairReader::ready() { return format_->ready(); }
std::string PairReader::where() const { return format_->where(); }

}  // namespace regard
