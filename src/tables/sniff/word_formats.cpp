#include "tables/sniff/word_formats.h"

#include <algorithm>
#include <set>

#include "base/text_parts.h"
#include "tables/rows/separated_rows.h"
#include "tables/rows/word_rows.h"

namespace regard {
namespace {

std::vector<LexiconEntry> entries_in(const FirstRows& lines, bool has_probabilities) {
  std::vector<LexiconEntry> entries;
  for (const RawRow& line : lines) {
    if (line.was_cut) continue;
    if (auto entry = read_entry(line.cells.front(), has_probabilities))
      entries.push_back(*std::move(entry));
  }
  return entries;
}

bool are_most(std::span<const LexiconEntry> entries, const auto& is_such) {
  return 10 * std::ranges::count_if(entries, is_such) >= 9 * std::ssize(entries);
}

// Phones are short, of few kinds, and about as many as their word's letters. Sentences are not.
bool have_phones(std::span<const LexiconEntry> entries) {
  constexpr size_t kMostKinds = 200;
  std::set<std::string_view> kinds;
  double phones = 0, phone_letters = 0, word_letters = 0;
  for (const LexiconEntry& entry : entries) {
    word_letters += static_cast<double>(split_letters(entry.word).size());
    for (const std::string_view phone : entry.phones) {
      kinds.insert(phone);
      ++phones;
      phone_letters += static_cast<double>(split_letters(phone).size());
    }
  }
  const auto words = static_cast<double>(entries.size());
  const auto fits_word = [](const LexiconEntry& entry) {
    return !entry.phones.empty() && entry.phones.size() <= 3 * entry.word.size() + 1 &&
           entry.word.find_first_of(",;|", 1) == std::string_view::npos;
  };
  return phones >= 2 * words && kinds.size() <= kMostKinds && phone_letters <= 2.6 * phones &&
         word_letters / words >= 1.3 * phone_letters / phones && phones <= 3 * word_letters &&
         are_most(entries, fits_word);
}

bool is_conllu(std::string_view line) {
  const std::vector<std::string> cells = split_cells(line, "\t");
  return cells.size() == kConlluColumns && (cells[0] == "1" || cells[0].starts_with("1-")) &&
         std::ranges::count(cells, "_") > 0;
}

}  // namespace

Dialect lexicon_dialect(const FirstRows& lines) {
  const std::vector<LexiconEntry> entries = entries_in(lines, true);
  Dialect dialect{TableFormat::lexicon, entries.empty() ? "\t" : entries.front().separator};
  dialect.has_probabilities = !entries.empty() && are_most(entries, [](const LexiconEntry& entry) {
    return entry.has_probability;
  });
  if (dialect.separator == "  ") dialect.first_variant = 1;  // as CMUdict 0.7 has them
  const auto numbered = std::ranges::find_if(entries, &LexiconEntry::variant);
  if (numbered != entries.end()) dialect.first_variant = std::min(numbered->variant, 2);
  return dialect;
}

bool is_tabbed_lexicon(const FirstRows& lines) {
  const std::vector<LexiconEntry> entries = entries_in(lines, true);
  const auto has_tab = [](const LexiconEntry& entry) { return entry.separator == "\t"; };
  return !entries.empty() && std::ranges::all_of(entries, has_tab) && have_phones(entries);
}

std::optional<Dialect> find_word_format(const FirstRows& lines, TableFormat hint) {
  if (hint == TableFormat::conllu || is_conllu(lines.front().cells.front()))
    return Dialect{TableFormat::conllu};
  const Dialect dialect = lexicon_dialect(lines);
  const std::vector<LexiconEntry> entries = entries_in(lines, dialect.has_probabilities);
  if (entries.empty() || (hint != TableFormat::automatic && hint != TableFormat::lexicon))
    return std::nullopt;
  const auto is_spaced = [](const LexiconEntry& entry) { return entry.separator != "\t"; };
  if (are_most(entries, is_spaced)) {
    const bool is_named = hint == TableFormat::lexicon;
    return is_named || have_phones(entries) ? std::optional(dialect) : std::nullopt;
  }
  // LibriSpeech's has a tab on some rows, and spaces on others.
  const auto lacks_tab = [](const RawRow& row) {
    return !row.was_cut && !row.blank() && row.cells.front().find('\t') == std::string::npos;
  };
  if (10 * std::ranges::count_if(lines, lacks_tab) > std::ssize(lines) && entries.size() >= 20 &&
      have_phones(entries))
    return dialect;
  // With tabs it is a table, unless its words are numbered or its phones' cell holds a probability.
  const bool is_odd = dialect.first_variant > 0 || dialect.has_probabilities;
  const bool has_two_columns = std::ranges::all_of(lines, [](const RawRow& row) {
    return row.was_cut || std::ranges::count(row.cells.front(), '\t') <= 1;
  });
  return is_odd && has_two_columns && have_phones(entries) ? std::optional(dialect) : std::nullopt;
}

bool are_feature_tags(std::span<const std::string_view> cells) {
  size_t lists = 0;
  for (const std::string_view cell : cells) {
    const auto count = [&](char first, char last) {
      return std::ranges::count_if(cell, [=](char c) { return c >= first && c <= last; });
    };
    const bool has_values = cell.find('=', 1) != cell.npos;
    if (count('!', '~') != std::ssize(cell) || (!has_values && count('A', 'Z') <= count('a', 'z')))
      return false;
    lists += has_values || cell.find_first_of(";.") < cell.size() - 1 ? 1 : 0;
  }
  return 2 * lists > cells.size();
}

}  // namespace regard
