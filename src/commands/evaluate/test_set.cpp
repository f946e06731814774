#include "commands/evaluate/test_set.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "commands/common/job.h"
#include "io/line_reader.h"
#include "io/output_file.h"
#include "tables/table_reader.h"
#include "tables/table_writer.h"

namespace regard {
namespace {

// Every row of a source is scored against all of them, so the work grows as their square.
constexpr size_t kMostAlternatives = 1000;

bool is_reference_table(const std::string& path, const TableOptions& options) {
  if (options.format != TableFormat::automatic) return options.format != TableFormat::lines;
  return options.names_columns() || has_table_extension(path);
}

// A file's lines, or those rows of a table that `translate` answers.
struct ScoredFile {
  std::string name;
  std::vector<TextPair> rows;  // a plain line is a source
  bool is_table = false;
  bool has_tags = false;

  size_t data_rows() const { return std::ranges::count(rows, RowKind::data, &TextPair::kind); }
  std::string size() const { return counted(rows.size(), is_table ? "row" : "line"); }

  std::vector<std::string> sources() && {
    std::vector<std::string> texts;
    texts.reserve(rows.size());
    for (TextPair& row : rows) texts.push_back(std::move(row.source));
    return texts;
  }
};

class TestSetReader {
 public:
  TestSetReader(const TestFiles& files, const TableOptions& options)
      : files_(files), options_(options) {}

  // The output comes last: it may be a slow pipe, and a fault in another file should not wait on
  // it.
  TestSet read() {
    read_references();
    if (!files_.source.empty()) {
      if (set_.is_table) refuse("the table of references has the sources; leave out --source");
      set_.sources = lined_up(read_plain(files_.source)).sources();
    }
    group_rows();
    if (!files_.baseline.empty()) set_.baseline = read_output(files_.baseline);
    set_.output = read_output(files_.output);
    check_one_output_each();
    return std::move(set_);
  }

  // Held back, so that a refusal is the only message.
  void report(Listener& listener) const { report_reading(notes_, warnings_, listener); }

 private:
  ScoredFile read_plain(const std::string& path) const {
    ScoredFile file{.name = path == "-" ? "standard input" : path};
    const ReadOptions options{.encoding = options_.text.encoding, .keep_byte_order_mark = true};
    for (std::string& line : read_lines(path, options)) file.rows.push_back({std::move(line)});
    if (file.rows.empty()) refuse("{} is empty; it needs a line for each sentence", file.name);
    return file;
  }

  // As `read_plain`, for text whose every character counts in the score.
  ScoredFile read_scored(const std::string& path) {
    ScoredFile file = read_plain(path);
    if (file.rows.front().source.starts_with("\uFEFF")) {
      warnings_.push_back(fmt::format(
          "{} starts with a byte-order mark, which is scored as part of line 1, as sacreBLEU "
          "does; save the file without it",
          file.name));
    }
    return file;
  }

  ScoredFile read_table(const std::string& path, const TableOptions& options, NeededSides sides) {
    TableReader table(path, options, sides, ReadMode::whole);
    ScoredFile file{.name = table.name(), .is_table = true};
    for (TableRow row; table.next(row);) {
      if (row.is_answered()) file.rows.push_back(static_cast<const TextPair&>(row));
    }
    if (file.data_rows() == 0) refuse("{} is empty; it needs a row for each sentence", file.name);
    file.has_tags = table.layout().features.has_value();
    if (sides == NeededSides::both) notes_.push_back(table.note());
    for (const std::string& warning : table.warnings()) {
      // The references and the output may be one table.
      if (std::ranges::count(warnings_, warning) == 0) warnings_.push_back(warning);
    }
    return file;
  }

  ScoredFile read_reference_table(const std::string& path) {
    try {
      return read_table(path, options_, NeededSides::both);
    } catch (const InputError& error) {
      if (options_.names_columns() || options_.format != TableFormat::automatic) throw;
      refuse("{} (--table-format lines scores each whole line)", error.what());
    }
  }

  // The first file sets the rows. Another may have the same blank rows, or do without them.
  ScoredFile lined_up(ScoredFile file) {
    if (kept_.empty()) {
      for (const TextPair& row : file.rows) kept_.push_back(row.kind == RowKind::data);
      first_name_ = file.name;
    }
    if (file.rows.size() == kept_.size()) {
      std::vector<TextPair> rows;
      for (size_t i = 0; i < kept_.size(); ++i) {
        if (kept_[i]) rows.push_back(std::move(file.rows[i]));
      }
      file.rows = std::move(rows);
    } else if (std::cmp_equal(file.data_rows(), std::ranges::count(kept_, true))) {
      std::erase_if(file.rows, [](const TextPair& row) { return row.kind != RowKind::data; });
    } else {
      refuse("{} has {} but {} has {}; line n of each must belong to the same sentence{}",
             file.name, file.size(), first_name_, kept_.size(),
             set_.is_table ? ". A table's title and header are not counted; if the output is a "
                             "table too, name its column with --output-column"
                           : "");
    }
    return file;
  }

  void read_references() {
    std::vector<std::string> paths = files_.references;
    std::stable_partition(paths.begin(), paths.end(), [&](const std::string& path) {
      return is_reference_table(path, options_);
    });
    for (const std::string& path : paths) {
      const bool is_table = is_reference_table(path, options_);
      ScoredFile file = lined_up(is_table ? read_reference_table(path) : read_scored(path));
      // `translate --format table` guarded the user's cells along with its own.
      const bool was_guarded = !files_.output_column.empty() && same_file(path, files_.output);
      set_.references.resize(file.rows.size());
      for (size_t i = 0; i < file.rows.size(); ++i) {
        const std::string& text = is_table ? file.rows[i].target : file.rows[i].source;
        set_.references[i].push_back(was_guarded ? unguard_formula(text) : text);
      }
      if (!is_table) continue;
      warn_of_missing_targets(file);
      if (std::exchange(set_.is_table, true)) continue;
      has_tags_ = file.has_tags;
      set_.sources = std::move(file).sources();
    }
  }

  void warn_of_missing_targets(const ScoredFile& table) {
    const size_t missing = std::ranges::count_if(table.rows, is_blank, &TextPair::target);
    if (missing == 0) return;
    warnings_.push_back(fmt::format("{} has no target in {}, where only a blank output is right",
                                    table.name, counted(missing, "row")));
  }

  void group_rows() {
    if (set_.sources.empty()) return;
    set_.by_source = group_by_source(set_.sources, set_.references);
    for (size_t i = 0; i < set_.by_source.sources.size() && set_.is_table; ++i) {
      if (set_.by_source.references[i].size() <= kMostAlternatives) continue;
      refuse("{}: the source {} has more than {} targets; check --source-column", first_name_,
             excerpt(set_.by_source.sources[i]), kMostAlternatives);
    }
    if (!has_tags_) return;
    for (std::string& source : set_.sources) source = source.substr(0, source.find('\t'));
  }

  std::vector<std::string> read_output(const std::string& path) {
    if (files_.output_column.empty()) {
      if (set_.is_table && has_table_extension(path)) {
        warnings_.push_back(fmt::format(
            "each whole line of {} is scored; if it is a table, add --output-column", path));
      }
      return lined_up(read_scored(path)).sources();
    }
    // What was said of the references holds for their table with a column added.
    const bool keeps_format = options_.format != TableFormat::jsonl &&
                              options_.format != TableFormat::tmx &&
                              options_.format != TableFormat::lines;
    const TableOptions options{.text = options_.text,
                               .format = keeps_format ? options_.format : TableFormat::automatic,
                               .header = options_.header,
                               .source_column = files_.output_column,
                               .features_column = "none"};
    std::vector<std::string> texts =
        lined_up(read_table(path, options, NeededSides::source)).sources();
    for (std::string& text : texts) text = unguard_formula(text);
    return texts;
  }

  // A model gives one source one output. If it did not, these rows are not alternatives.
  void check_one_output_each() {
    const Alternatives& groups = set_.by_source;
    for (size_t row = 0; row < groups.source_of_row.size() && set_.is_table; ++row) {
      const size_t group = groups.source_of_row[row];
      if (set_.output[row] == set_.output[groups.first_rows[group]]) continue;
      warnings_.push_back(
          fmt::format("the rows with the source {} count as alternatives, yet their outputs "
                      "differ; if a column "
                      "tells them apart, name it with --features-column",
                      excerpt(groups.sources[group])));
      return;
    }
  }

  const TestFiles& files_;
  const TableOptions& options_;
  TestSet set_;
  std::string first_name_;
  std::vector<bool> kept_;  // for each row of the first file, whether it is scored
  bool has_tags_ = false;
  std::vector<std::string> notes_, warnings_;
};

}  // namespace

bool TestFiles::has_sources(const TableOptions& options) const {
  return !source.empty() || std::ranges::any_of(references, [&](const std::string& path) {
    return is_reference_table(path, options);
  });
}

std::vector<TestSet::Item> TestSet::items_for(const Metric& metric) const {
  std::vector<Item> items;
  if (metric.counts_sources_once() && !sources.empty()) {
    for (size_t i = 0; i < by_source.sources.size(); ++i) {
      items.push_back({by_source.first_rows[i], by_source.references[i]});
    }
    return items;
  }
  for (size_t row = 0; row < references.size(); ++row) {
    items.push_back(
        {row, is_table ? by_source.references[by_source.source_of_row[row]] : references[row]});
  }
  return items;
}

TestSet read_test_set(const TestFiles& files, const TableOptions& options, Listener& listener) {
  TestSetReader reader(files, options);
  TestSet set = reader.read();
  reader.report(listener);
  return set;
}

}  // namespace regard
