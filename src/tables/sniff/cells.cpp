#include "tables/sniff/cells.h"

#include <unicode/uchar.h>
#include <unicode/unistr.h>
#include <unicode/uscript.h>

#include <algorithm>
#include <set>

#include "base/unicode.h"
#include "tables/names.h"

namespace regard {
namespace {

constexpr size_t kFewestWitnesses = 5;  // cells beneath, for their likeness to mean anything

// What some cells are made of.
struct Shape {
  size_t words = 0, letters = 0, digits = 0, small = 0, capitals = 0;
  size_t longest_word = 0;  // in letters
  std::set<UScriptCode> scripts;

  explicit Shape(std::span<const std::string_view> cells) {
    for (const std::string_view cell : cells) {
      for (const std::string_view word : split_words(cell)) add(icu::UnicodeString::fromUTF8(word));
    }
  }

  void add(const icu::UnicodeString& word) {
    const size_t before = letters;
    for (int32_t i = 0; i < word.length(); i = word.moveIndex32(i, 1)) {
      const UChar32 character = word.char32At(i);
      digits += u_isdigit(character) ? 1 : 0;
      if (!u_isalpha(character)) continue;
      ++letters;
      small += u_islower(character) ? 1 : 0;
      capitals += u_isupper(character) ? 1 : 0;
      UErrorCode ignored = U_ZERO_ERROR;
      scripts.insert(uscript_getScript(character, &ignored));
    }
    longest_word = std::max(longest_word, letters - before);
    ++words;
  }
};

// As 0.5, "5 September 2024", s17, menu.open and an address are.
bool is_code(std::string_view cell) {
  const Shape shape({&cell, 1});
  if (shape.digits > 0 && shape.digits >= shape.letters) return true;
  if (shape.words > 1) return shape.digits >= 5 && shape.words <= 6 && shape.letters <= 20;
  const bool is_ascii = std::ranges::all_of(cell, [](unsigned char c) { return c < 0x80; });
  return cell == "NaN" ||
         (is_ascii && shape.letters > 0 &&
          (shape.digits > 0 || cell.find_first_of("_.:/@", 1) < cell.find_last_not_of(". ")));
}

bool stands_out(const Shape& label, std::span<const std::string_view> cells) {
  if (cells.size() < kFewestWitnesses) return false;
  const Shape beneath(cells);
  const bool over_symbols = beneath.words >= 3 * cells.size() && beneath.longest_word <= 4 &&
                            beneath.letters <= 2 * beneath.words && label.longest_word >= 5;
  const bool over_capitals = beneath.small == 0 && beneath.capitals >= cells.size() &&
                             label.small >= 3 && label.capitals <= label.words;
  const bool over_other_script = label.letters >= 4 && beneath.letters >= cells.size() &&
                                 !beneath.scripts.contains(*label.scripts.begin());
  return over_symbols || over_capitals || over_other_script;
}

}  // namespace

std::vector<std::string_view> cells_in(const FirstRows& rows, size_t column, int64_t first_line,
                                       std::span<const std::string> header) {
  std::vector<std::string_view> cells;
  for (const RawRow& row : rows) {
    if (row.number < first_line || column >= row.cells.size() || is_blank(row.cells[column]))
      continue;
    const bool is_copy = column < header.size() && row.cells[column] == header[column] &&
                         row.cells.back() == header.back() && row.cells[0] == header[0];
    if (!is_copy) cells.emplace_back(row.cells[column]);
  }
  return cells;
}

Content content_of(std::span<const std::string_view> cells) {
  if (cells.empty()) return Content::empty;
  // Most will do, since a spreadsheet's column has its gaps and totals.
  if (2 * std::ranges::count_if(cells, is_code) > std::ssize(cells)) return Content::codes;
  const bool is_constant =
      cells.size() > 2 && std::ranges::count(cells, cells[0]) == std::ssize(cells);
  return is_constant ? Content::one_value : Content::text;
}

bool is_shaped_like_header(const FirstRows& rows, size_t row) {
  const std::vector<std::string>& cells = rows[row].cells;
  std::set<std::string> labels;
  std::set<UScriptCode> scripts;
  bool found = false;
  for (size_t column = 0; column < cells.size(); ++column) {
    const std::string_view cell = cells[column];
    const auto beneath = cells_in(rows, column, rows[row].number + 1, cells);
    const bool is_over_codes = !beneath.empty() && std::ranges::all_of(beneath, is_code);
    if (is_blank(cell) || cell == "#") {  // as over a data frame's row numbers
      found |= column == 0 && is_over_codes;
      continue;
    }
    // A few words, and not a sentence.
    const Shape label({&cell, 1});
    if (label.letters > 40 || label.words > 4 || 2 * label.words > label.letters ||
        cell.find_first_of("!?,;") != cell.npos || (cell.ends_with('.') && label.letters > 3) ||
        cell == "NaN" || cell == "n/a" || !labels.insert(folded_name(cell)).second) {
      return false;
    }
    scripts.insert(label.scripts.begin(), label.scripts.end());
    // Of two columns, the codes may be what is to be learnt.
    const size_t witnesses = cells.size() > 2 ? 2 : kFewestWitnesses;
    const bool is_word = label.digits == 0 && (!is_code(cell) || Shape(beneath).letters == 0);
    found |=
        stands_out(label, beneath) || (is_word && is_over_codes && beneath.size() >= witnesses);
  }
  // A header is written in one script, where the odd first pair of a sorted list seldom is.
  return found && labels.size() >= 2 && scripts.size() == 1;
}

}  // namespace regard
