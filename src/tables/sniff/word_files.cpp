#include "tables/word_files.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/unicode.h"
#include "os/files.h"
#include "regard/error.h"
#include "tables/rows/separated_rows.h"
#include "tables/rows/word_rows.h"
#include "tables/sniff/word_formats.h"

namespace regard {
namespace {

// Without the blank ones. A fault is left for whoever reads the whole.
FirstRows first_lines_of(const std::string& path, const ReadOptions& options) try {
  if (!os::can_be_read_twice(path)) return {};
  LineReader file(path, options);
  FirstRows lines = Lookahead(line_rows(file, ReadMode::whole), ReadMode::whole).sample();
  std::erase_if(lines, [](const RawRow& line) { return line.blank(); });
  return lines;
} catch (const InputError&) {
  return {};
}

// Sentences of short words could pass for a lexicon. But their first words recur, and are no longer
// than the rest.
bool starts_with_headwords(const FirstRows& lines) {
  constexpr size_t kFewestEntries = 20;
  size_t entries = 0, word_letters = 0, phones = 0, phone_letters = 0;
  std::set<std::string_view> words;
  for (const RawRow& line : lines) {
    const std::optional<LexiconEntry> entry = read_entry(line.cells.front(), true);
    if (!entry) continue;
    ++entries;
    words.insert(entry->word);
    word_letters += split_letters(entry->word).size();
    phones += entry->phones.size();
    for (const std::string_view phone : entry->phones) phone_letters += split_letters(phone).size();
  }
  return entries >= kFewestEntries && 2 * words.size() >= entries &&
         word_letters * phones >= 2 * phone_letters * entries;
}

}  // namespace

WordFile kind_of_word_file(const std::string& path, const ReadOptions& options) {
  FirstRows lines = first_lines_of(path, options);
  std::erase_if(lines, [](const RawRow& line) { return line.cells.front().starts_with("# "); });
  if (lines.empty()) return WordFile::none;
  const std::optional<Dialect> dialect = find_word_format(lines, TableFormat::automatic);
  if (dialect && dialect->format == TableFormat::conllu) return WordFile::treebank;
  if (!starts_with_headwords(lines)) return WordFile::none;
  if (dialect) return WordFile::lexicon;
  return is_tabbed_lexicon(lines) ? WordFile::tabbed_lexicon : WordFile::none;
}

bool holds_inflections(const std::string& path, const ReadOptions& options) {
  std::array<std::vector<std::string>, 3> columns;
  for (const RawRow& line : first_lines_of(path, options)) {
    const std::vector<std::string> cells = split_cells(line.cells.front(), "\t");
    if (cells.size() != columns.size()) return false;
    for (size_t i = 0; i < cells.size(); ++i) columns[i].push_back(cells[i]);
  }
  return std::ranges::count_if(columns, [](const std::vector<std::string>& cells) {
           return are_feature_tags(std::vector<std::string_view>(cells.begin(), cells.end()));
         }) == 1;
}

}  // namespace regard
