#include "tables/pairs.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "base/wording.h"
#include "tables/table_reader.h"

namespace regard {
namespace {

std::string count_all_lines(LineReader& reader) {
  for (std::string line; reader.next(line);) continue;
  return counted(reader.line_number(), "line");
}

class AlignedFiles final : public PairReader {
 public:
  AlignedFiles(const std::string& source, const std::string& target, const ReadOptions& options,
               ReadMode reading)
      : source_(source, options), target_(target, options), reading_(reading) {}

  bool next(TextPair& pair) override {
    const bool has_source = next_line(source_, pair.source);
    const bool has_target = next_line(target_, pair.target);
    if (has_source != has_target) {
      refuse("{} has {} but {} has {}; line n of one must answer line n of the other",
             source_.name(), count_all_lines(source_), target_.name(), count_all_lines(target_));
    }
    pair.kind = RowKind::data;
    pair.was_cut = source_.last_was_cut() || target_.last_was_cut();
    if (has_source && source_.line_number() == 1) first_ = pair;
    return has_source;
  }

  bool ready() override { return source_.ready() && target_.ready(); }

  std::string where() const override {
    return fmt::format("{} and {}, line {}", source_.name(), target_.name(), source_.line_number());
  }

  std::string note() const override {
    return fmt::format("{} and {}: line by line; {}, the first {} -> {}", source_.name(),
                       target_.name(), counted(source_.line_number(), "pair"),
                       excerpt(first_.source), excerpt(first_.target));
  }

 private:
  bool next_line(LineReader& reader, std::string& line) const {
    return reading_ == ReadMode::streamed ? reader.next(line) : reader.next_whole(line);
  }

  LineReader source_, target_;
  ReadMode reading_;
  TextPair first_;
};

class TablePairs final : public PairReader {
 public:
  TablePairs(const std::string& path, const TableOptions& options, ReadMode reading)
      : table_(path, options, NeededSides::both, reading) {}

  bool next(TextPair& pair) override {
    TableRow row;
    if (!table_.next(row)) return false;
    pair = std::move(static_cast<TextPair&>(row));
    return true;
  }

  bool ready() override { return table_.ready(); }
  std::string where() const override { return table_.where(); }
  bool has_tags() const override { return table_.layout().features.has_value(); }
  std::string note() const override { return table_.note(); }
  std::vector<std::string> warnings() const override { return table_.warnings(); }

 private:
  TableReader table_;
};

}  // namespace

std::unique_ptr<PairReader> open_pairs(const std::vector<std::string>& files,
                                       const TableOptions& options, ReadMode reading) {
  if (files.size() == 1) return std::make_unique<TablePairs>(files[0], options, reading);
  if (files.size() != 2) {
    refuse(
        "{} files were given for one set of pairs; give one table, or a source and a target file, "
        "and repeat the flag for more",
        files.size());
  }
  if (std::ranges::count(files, "-") == 2) {
    refuse("standard input cannot be both files; give '-' once, and send a table");
  }
  if (options.names_features()) {
    refuse(
        "--features-column needs a table, but {} and {} are read as a source and a target file; "
        "give each table a flag of its own",
        files[0], files[1]);
  }
  return std::make_unique<AlignedFiles>(files[0], files[1], options.text, reading);
}

}  // namespace regard
