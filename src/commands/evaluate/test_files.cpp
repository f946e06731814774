#include "commands/evaluate/test_files.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/fail.h"
#include "base/messages.h"
#include "base/text_parts.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "documents/document.h"
#include "formats/catalog_pairs.h"
#include "io/line_reader.h"
#include "io/output_file.h"
#include "tables/rows/word_rows.h"
#include "tables/table_reader.h"
#include "tables/table_writer.h"
#include "tables/word_files.h"

namespace regard {
namespace {

// Every row of a source is scored against all of them, so the work grows as their square.
constexpr size_t kMostAlternatives = 1000;

std::string headword(std::string_view word) { return to_nfc(trimmed(word)); }

bool is_reference_table(const Lines& text, const TableOptions& options) {
  if (text.lines) return false;
  if (options.format != TableFormat::automatic) return options.format != TableFormat::lines;
  return options.names_columns() || has_table_extension(text.name) ||
         kind_of_word_file(text.name, options.text) != WordFile::none;
}

// A file's lines, or those rows of a table that `translate` answers.
struct ScoredFile {
  std::string name;
  std::vector<TextPair> rows;  // a plain line is a source
  bool is_table = false;
  bool has_tags = false;
  bool is_running_text = false;  // as PairReader's

  size_t data_rows() const { return std::ranges::count(rows, RowKind::data, &TextPair::kind); }
  // Not counting the blank ones at its end.
  size_t filled_size() const {
    size_t size = rows.size();
    while (size > 0 && is_blank(rows[size - 1].source) && is_blank(rows[size - 1].target)) --size;
    return size;
  }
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
  TestSetReader(const TestFiles& files, TableOptions options)
      : files_(files), options_(std::move(options)) {}

  // The output comes last: it may be a slow pipe, and a fault in another file should not wait on
  // it.
  TestSet read() {
    read_references();
    if (!files_.source.name.empty()) {
      if (set_.is_table) refuse("the table of references has the sources; leave out --source");
      set_.sources = lined_up(read_plain(files_.source, options_.text)).sources();
    }
    if (!is_running_text_) group_rows();
    if (!files_.baseline.name.empty()) set_.baseline = read_output(files_.baseline);
    set_.output = read_output(files_.output);
    // As in the CoNLL 2018 task, a word that has no lemma takes any.
    for (size_t i = 0; is_running_text_ && i < set_.output.size(); ++i) {
      if (is_blank(set_.references[i].front())) set_.references[i].front() = set_.output[i];
    }
    if (is_running_text_) group_rows();
    check_one_output_each();
    return std::move(set_);
  }

  // Held back, so that a refusal is the only message.
  void report(Listener& listener) const { Messages{notes_, warnings_}.send_to(listener); }

 private:
  static ScoredFile read_plain(const Lines& text, ReadOptions options) {
    ScoredFile file{.name = text.name == "-" ? "standard input" : text.name};
    options.keep_byte_order_mark = true;
    for (std::string& line : lines_of(text, options)) file.rows.push_back({std::move(line)});
    if (file.rows.empty()) refuse("{} is empty; it needs a line for each sentence", file.name);
    return file;
  }

  // As `read_plain`, for text whose every character counts in the score.
  ScoredFile read_scored(const Lines& text, const ReadOptions& options) {
    ScoredFile file = read_plain(text, options);
    if (file.rows.front().source.starts_with("\uFEFF")) {
      warnings_.push_back(fmt::format(
          "{} starts with a byte-order mark, which is scored as part of line 1, as sacreBLEU "
          "does; save the file without it",
          file.name));
    }
    if (!text.lines && options_.format != TableFormat::lines) warn_of_markup(text.name);
    return file;
  }

  void warn_of_markup(const std::string& path) {
    if (document_format_of(path) <= DocumentFormat::text || has_table_extension(path)) return;
    warn_once(
        fmt::format("each whole line of {} is scored, markup and all; {}", path,
                    is_named_like_catalog(path)
                        ? "to score a model on a catalogue, give both to `regard report`"
                        : "`translate --document --format jsonl` gives a document's text alone"));
  }

  // The references and the output may be one file.
  void warn_once(const std::string& warning) {
    if (std::ranges::count(warnings_, warning) == 0) warnings_.push_back(warning);
  }

  ScoredFile read_plain_reference(const Lines& text) {
    ScoredFile file = read_scored(text, options_.text);
    const auto has_tab = [](const TextPair& row) {
      return is_blank(row.source) || row.source.find('\t') != std::string::npos;
    };
    if (!text.lines && options_.format == TableFormat::automatic && file.filled_size() > 0 &&
        std::ranges::all_of(file.rows, has_tab)) {
      warnings_.push_back(
          fmt::format("each whole line of {} is a reference, though all have tabs; if it is a "
                      "table, add --target-column",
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
    if (file.data_rows() == 0) refuse("{}; it needs a row for each sentence", table.why_empty());
    file.has_tags = table.layout().features.has_value();
    file.is_running_text = table.layout().dialect.format == TableFormat::conllu;
    if (sides == NeededSides::both) options_.follow(table.layout().chosen_names());
    if (sides == NeededSides::both) notes_.push_back(table.note());
    for (const std::string& warning : table.warnings()) warn_once(warning);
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
      first_filled_ = file.filled_size();
    }
    if (file.rows.size() == kept_.size()) {
      std::vector<TextPair> rows;
      for (size_t i = 0; i < kept_.size(); ++i) {
        if (kept_[i]) rows.push_back(std::move(file.rows[i]));
      }
      file.rows = std::move(rows);
    } else if (std::cmp_equal(file.data_rows(), std::ranges::count(kept_, true))) {
      std::erase_if(file.rows, [](const TextPair& row) { return row.kind != RowKind::data; });
    } else if (const size_t common = std::min(file.rows.size(), kept_.size());
               std::max(file.filled_size(), first_filled_) <= common) {
      refuse("{} has {} but {} has {}; {} ends in {}, which the other lacks and you can delete",
             file.name, file.size(), first_name_, kept_.size(),
             file.rows.size() > common ? file.name : first_name_,
             counted(std::max(file.rows.size(), kept_.size()) - common, "blank line"));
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
    std::vector<Lines> texts = files_.references;
    std::stable_partition(texts.begin(), texts.end(),
                          [&](const Lines& text) { return is_reference_table(text, options_); });
    for (const Lines& reference : texts) {
      const bool is_table = is_reference_table(reference, options_);
      ScoredFile file = lined_up(is_table ? read_reference_table(reference.name)
                                          : read_plain_reference(reference));
      // `translate --format table` guarded the user's cells along with its own.
      const bool was_guarded =
          !files_.output_column.empty() && same_file(reference.name, files_.output.name);
      set_.references.resize(file.rows.size());
      for (size_t i = 0; i < file.rows.size(); ++i) {
        const std::string& text = is_table ? file.rows[i].target : file.rows[i].source;
        set_.references[i].push_back(was_guarded ? unguard_formula(text) : text);
        std::ranges::copy(file.rows[i].other_targets, std::back_inserter(set_.references[i]));
      }
      if (!is_table) continue;
      warn_of_missing_targets(file);
      if (std::exchange(set_.is_table, true)) continue;
      has_tags_ = file.has_tags;
      is_running_text_ = file.is_running_text;
      set_.sources = std::move(file).sources();
    }
  }

  void warn_of_missing_targets(const ScoredFile& table) {
    const size_t missing = std::ranges::count_if(table.rows, is_blank, &TextPair::target);
    if (missing == 0 || table.is_running_text) return;
    warnings_.push_back(fmt::format("{} has no target in {}, where only a blank output is right",
                                    table.name, counted(missing, "row")));
  }

  void group_rows() {
    if (set_.sources.empty()) return;
    // A blank source is like no other, so each word of a text counts, by its own answer.
    set_.by_source = group_by_source(
        is_running_text_ ? std::vector<std::string>(set_.sources.size()) : set_.sources,
        set_.references);
    for (size_t i = 0; i < set_.by_source.sources.size() && set_.is_table; ++i) {
      if (set_.by_source.references[i].size() <= kMostAlternatives) continue;
      refuse("{}: the source {} has more than {} targets; check --source-column", first_name_,
             excerpt(set_.by_source.sources[i]), kMostAlternatives);
    }
    if (!has_tags_) return;
    for (std::string& source : set_.sources) source = source.substr(0, source.find('\t'));
  }

  // A lexicon answers by word, with its first entry, and a treebank by row.
  std::vector<std::string> read_entries(const std::string& path) {
    TableOptions alike = options_;
    alike.text = files_.for_outputs(options_.text);
    alike.format = TableFormat::automatic;
    ScoredFile file = read_table(path, alike, NeededSides::both);
    if (set_.is_table && !file.is_running_text && !has_tags_) return answers_by_word(file);
    std::vector<std::string> texts;
    for (TextPair& row : lined_up(std::move(file)).rows) texts.push_back(std::move(row.target));
    return texts;
  }

  std::vector<std::string> answers_by_word(const ScoredFile& lexicon) const {
    std::map<std::string, std::string_view> answers;
    for (const TextPair& row : lexicon.rows) answers.emplace(headword(row.source), row.target);
    std::vector<std::string> texts;
    for (const std::string& word : set_.sources) {
      const auto answer = answers.find(headword(word));
      if (answer == answers.end())
        refuse("{} lacks {}, which {} has; add it", lexicon.name, excerpt(word), first_name_);
      texts.emplace_back(answer->second);
    }
    return texts;
  }

  // If its lines start with the table's words, as the references do not. So even a short lexicon is
  // known, and one that came through a pipe.
  std::optional<ScoredFile> as_lexicon(const ScoredFile& output) const {
    if (!set_.is_table || has_tags_ || is_running_text_) return std::nullopt;
    std::set<std::string> words;
    for (const std::string& source : set_.sources) words.insert(headword(source));
    const auto entry_in = [&](std::string_view line) {
      std::optional<LexiconEntry> entry = read_entry(line, true);
      return entry && !entry->phones.empty() && words.contains(headword(entry->word))
                 ? entry
                 : std::nullopt;
    };
    const auto is_like_entry = [&](const auto& all) { return entry_in(all.front()).has_value(); };
    if (2 * std::ranges::count_if(set_.references, is_like_entry) > std::ssize(set_.references))
      return std::nullopt;
    ScoredFile lexicon{.name = output.name};
    size_t lines = 0;
    for (const TextPair& line : output.rows) {
      lines += is_blank(line.source) ? 0 : 1;
      if (const std::optional<LexiconEntry> entry = entry_in(line.source))
        lexicon.rows.push_back(
            {std::string(entry->word), fmt::to_string(fmt::join(entry->phones, " "))});
    }
    return 10 * lexicon.rows.size() > 9 * lines ? std::optional(lexicon) : std::nullopt;
  }

  std::vector<std::string> read_output(const Lines& output) {
    const std::string& path = output.name;
    if (output.lines && !files_.output_column.empty())
      refuse("{} is lines, and no table; leave out --output-column", path);
    const TableFormat named = output.lines ? TableFormat::lines : format_by_extension(path);
    if (files_.output_column.empty()) {
      const bool may_be_entries = set_.is_table && named == TableFormat::automatic;
      if (Dialect{named}.has_words() ||
          (may_be_entries &&
           kind_of_word_file(path, files_.for_outputs(options_.text)) != WordFile::none))
        return read_entries(path);
      ScoredFile file = read_scored(output, files_.for_outputs(options_.text));
      if (const std::optional<ScoredFile> lexicon = as_lexicon(file))
        return answers_by_word(*lexicon);
      if (!output.lines && has_table_extension(path) &&
          (set_.is_table || options_.format != TableFormat::lines)) {
        warnings_.push_back(fmt::format(
            "each whole line of {} is scored; if it is a table, add --output-column", path));
      }
      return lined_up(std::move(file)).sources();
    }
    // What was said of the references holds for their table with a column added.
    const bool keeps_format =
        options_.format != TableFormat::jsonl && options_.format != TableFormat::tmx &&
        !Dialect{options_.format}.has_words() && options_.format != TableFormat::lines;
    const bool is_reference = std::ranges::any_of(
        files_.references, [&](const Lines& other) { return same_file(other.name, path); });
    const TableOptions options{
        .text = is_reference ? options_.text : files_.for_outputs(options_.text),
        .format = keeps_format ? options_.format : TableFormat::automatic,
        .header = options_.header,
        .source_column = files_.output_column,
        .features_column = "none",
        .sheet = options_.sheet};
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
                      "differ; if a column tells them apart, name it with --features-column",
                      excerpt(groups.sources[group])));
      return;
    }
  }

  const TestFiles& files_;
  TableOptions options_;
  TestSet set_;
  std::string first_name_;
  size_t first_filled_ = 0;
  std::vector<bool> kept_;  // for each row of the first file, whether it is scored
  bool has_tags_ = false;
  bool is_running_text_ = false;
  std::vector<std::string> notes_, warnings_;
};

}  // namespace

ReadOptions TestFiles::for_outputs(ReadOptions options) const {
  options.encoding = output_encoding;
  options.encoding_flag = "--output-encoding (not --encoding)";
  return options;
}

bool TestFiles::has_sources(const TableOptions& options) const {
  return !source.name.empty() || std::ranges::any_of(references, [&](const Lines& text) {
    return is_reference_table(text, options);
  });
}

std::vector<std::string> lines_of(const Lines& text, const ReadOptions& options) {
  if (!text.lines) return read_lines(text.name, options);
  for (size_t i = 0; const std::string& line : *text.lines) {
    if (line.find('\n') != line.npos)
      refuse("the {} at index {} holds a line feed; take it out", text.name, i);
    check_text(line, text.name, i++);
  }
  return *text.lines;
}

TestSet read_test_set(const TestFiles& files, const TableOptions& options, Listener& listener) {
  TestSetReader reader(files, options);
  TestSet set = reader.read();
  reader.report(listener);
  return set;
}

}  // namespace regard
