#include "text/pairs.h"

#include <algorithm>
#include <string_view>

#include "base/fail.h"
#include "base/unicode.h"

namespace regard {

class PairReader::Format {
 public:
  virtual ~Format() = default;
  virtual bool next(TextPair& pair) = 0;
  virtual bool ready() = 0;
  virtual std::string where() const = 0;
};

namespace {

std::string count_all_lines(LineReader& reader) {
  for (std::string line; reader.next(line);) continue;
  return fmt::format("{} {}", reader.line_number(), reader.line_number() == 1 ? "line" : "lines");
}

class AlignedFiles final : public PairReader::Format {
 public:
  AlignedFiles(const std::string& source, const std::string& target, const ReadOptions& options)
      : source_(source, options), target_(target, options) {}

  bool next(TextPair& pair) override {
    const bool has_source = source_.next_whole(pair.source);
    const bool has_target = target_.next_whole(pair.target);
    if (has_source != has_target) {
      refuse("{} has {} but {} has {}; line n of one must answer line n of the other",
             source_.name(), count_all_lines(source_), target_.name(), count_all_lines(target_));
    }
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

  bool next(TextPair& pair) override {
    if (!rows_.next_whole(row_)) return false;
    if (is_blank(row_)) {
      pair = {};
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

PairReader::PairReader(const std::vector<std::string>& files, const ReadOptions& options)
    : format_(open_format(files, options)) {}
PairReader::PairReader(PairReader&&) noexcept = default;
PairReader& PairReader::operator=(PairReader&&) noexcept = default;
PairReader::~PairReader() = default;

bool PairReader::next(TextPair& pair) { return format_->next(pair); }
bool PairReader::ready() { return format_->ready(); }
std::string PairReader::where() const { return format_->where(); }

}  // namespace regard
