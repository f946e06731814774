#include "tables/pairs.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "tables/catalogs.h"
#include "tables/sniff/sniff.h"
#include "tables/table_reader.h"

namespace regard {
namespace {

[[noreturn]] void refuse_two_tables(const std::string& first, const std::string& second) {
  refuse(
      "{0} and {1} are both tables, but two files after one flag are a source and a target; repeat "
      "the flag for each, as in --train {0} --train {1}, or pair their lines with --table-format "
      "lines",
      first, second);
}

// One of two line-aligned files.
struct SideFile {
  SideFile(const std::string& path, const ReadOptions& options, ReadMode reading)
      : file(path, options), lines(line_rows(file, reading), ReadMode::streamed) {}

  bool next(std::string& text) {
    RawRow row;
    if (!lines.next(row)) return false;
    number = row.number;
    was_cut = row.was_cut;
    text = was_cut ? "" : std::move(row.cells.front());
    if (was_cut || !is_blank(text)) last_filled = number;
    has_quotes = has_quotes || (text.size() > 1 && text.starts_with('"') && text.ends_with('"'));
    return true;
  }

  LineReader file;
  Lookahead lines;
  int64_t number = 0, last_filled = 0;
  bool was_cut = false, has_quotes = false;
};

class AlignedFiles final : public PairReader {
 public:
  AlignedFiles(const std::string& source, const std::string& target, const TableOptions& options,
               ReadMode reading)
      : source_(source, options.text, reading),
        target_(target, options.text, reading),
        is_stated_(options.format == TableFormat::lines) {}

  bool next(TextPair& pair) override {
    if (!is_stated_ && source_.number == 0 &&
        looks_like_table(source_.file.name(), source_.lines.sample()) &&
        looks_like_table(target_.file.name(), target_.lines.sample())) {
      refuse_two_tables(source_.file.name(), target_.file.name());
    }
    const bool has_source = source_.next(pair.source);
    const bool has_target = target_.next(pair.target);
    if (has_source != has_target) refuse_lengths();
    pair.kind = RowKind::data;
    pair.was_cut = source_.was_cut || target_.was_cut;
    if (has_source && source_.number == 1) first_ = pair;
    padded_ += has_source && is_padded(pair) ? 1 : 0;
    return has_source;
  }

  bool ready() override { return source_.lines.ready() && target_.lines.ready(); }

  std::string where() const override { return fmt::format("{}, line {}", names(), source_.number); }
  std::string why_empty() const override { return names() + " are empty"; }

  std::string note() const override {
    return fmt::format("{}: line by line; {}, the first {} -> {}{}", names(),
                       counted(source_.number, "pair"), excerpt(first_.source),
                       excerpt(first_.target), padded_ > 0 ? "; " + describe_padding(padded_) : "");
  }

  std::vector<std::string> warnings() const override {
    const auto is_quoted_csv = [](const SideFile& side) {
      return side.has_quotes && format_by_extension(side.file.name()) == TableFormat::csv;
    };
    const char* kept = holds_column_names({first_.source, first_.target}) ? "their headings"
                       : is_quoted_csv(source_) || is_quoted_csv(target_) ? "CSV's quotes"
                                                                          : nullptr;
    if (kept == nullptr || is_stated_) return {};
    return {
        fmt::format("{} were read line by line, with what look like {}; save them as plain text "
                    "without, or as the columns of one table",
                    names(), kept)};
  }

 private:
  std::string names() const { return source_.file.name() + " and " + target_.file.name(); }

  [[noreturn]] void refuse_lengths() {
    const bool source_is_longer = source_.number > target_.number;
    SideFile& longer = source_is_longer ? source_ : target_;
    const int64_t common = std::min(source_.number, target_.number);
    for (std::string line; longer.next(line);) continue;
    refuse("{} has {} but {} has {}; {}", source_.file.name(), counted(source_.number, "line"),
           target_.file.name(), counted(target_.number, "line"),
           longer.last_filled > common
               ? "line n of one must answer line n of the other"
               : fmt::format("{} ends in {}, which the other lacks and you can delete",
                             longer.file.name(), counted(longer.number - common, "blank line")));
  }

  SideFile source_, target_;
  bool is_stated_;  // that they are plain lines
  TextPair first_;
  size_t padded_ = 0;
};

class TablePairs final : public PairReader {
 public:
  TablePairs(const std::string& path, const TableOptions& options, ReadMode reading)
      : table_(path, options, NeededSides::both, reading), reading_(reading) {}

  bool next(TextPair& pair) override {
    if (reading_ == ReadMode::whole && given_ < row_.other_targets.size()) {
      pair = {row_.source, row_.other_targets[given_++]};
      return true;
    }
    if (!table_.next(row_)) return false;
    given_ = 0;
    pair = {row_.source, std::move(row_.target), row_.kind, row_.was_cut, {}, row_.probability};
    return true;
  }

  bool ready() override { return table_.ready(); }
  std::string where() const override { return table_.where(); }
  std::vector<std::string> cells() const override { return row_.cells; }
  std::string record() const override { return row_.record; }
  const TableLayout* layout() const override { return &table_.layout(); }
  bool has_tags() const override { return table_.layout().features.has_value(); }
  bool is_running_text() const override {
    return table_.layout().dialect.format == TableFormat::conllu;
  }
  ColumnNames column_names() const override { return table_.layout().chosen_names(); }
  std::string why_empty() const override { return table_.why_empty(); }
  std::string note() const override { return table_.note(); }
  std::vector<std::string> warnings() const override { return table_.warnings(); }

 private:
  TableReader table_;
  ReadMode reading_;
  TableRow row_;
  size_t given_ = 0;  // of its other targets
};

}  // namespace

std::unique_ptr<PairReader> open_pairs(const std::vector<std::string>& files,
                                       const TableOptions& options, ReadMode reading) {
  if (options.format == TableFormat::automatic && are_catalogs(files))
    return open_catalogs(files, options);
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
  const auto has_no_lines = [](const std::string& path) {
    const TableFormat format = format_by_extension(path);
    return format == TableFormat::workbook || format == TableFormat::tmx;
  };
  if (options.format != TableFormat::lines && std::ranges::all_of(files, has_no_lines)) {
    refuse_two_tables(files[0], files[1]);
  }
  return std::make_unique<AlignedFiles>(files[0], files[1], options, reading);
}

Messages without_advice_of_flags(Messages messages) {
  constexpr std::pair<std::string_view, std::string_view> kAdvice[] = {
      {"--source-column and --target-column choose the columns",
       R"(to choose others, head them "source" and "target")"},
      {"--header yes if it has one", R"(if it has one, make that "source" and "target")"}};
  for (std::vector<std::string>* texts : {&messages.notes, &messages.warnings}) {
    for (std::string& text : *texts) {
      for (const auto& [flags, other] : kAdvice) {
        if (const size_t at = text.find(flags); at != text.npos)
          text.replace(at, flags.size(), other);
      }
    }
  }
  return messages;
}

}  // namespace regard
