#include "tables/sniff/header_shape.h"

#include <unicode/uchar.h>
#include <unicode/unistr.h>
#include <unicode/uscript.h>

#include <algorithm>
#include <set>

#include "base/unicode.h"
#include "tables/sniff/column_names.h"

namespace regard {
namespace {

constexpr size_t kFewestWitnesses = 5;  // cells beneath, for their likeness to mean anything

// What one cell, or a column of them, is made of.
struct Shape {
  size_t cells = 0, words = 0, letters = 0, digits = 0, small = 0, capitals = 0;
  size_t longest_word = 0;  // in letters
  std::set<UScriptCode> scripts;

  void add(std::string_view cell) {
    ++cells;
    for (const std::string_view word : split_words(cell)) {
      const icu::UnicodeString text = icu::UnicodeString::fromUTF8(word);
      const size_t before = letters;
      for (int32_t i = 0; i < text.length(); i = text.moveIndex32(i, 1)) add(text.char32At(i));
      longest_word = std::max(longest_word, letters - before);
      ++words;
    }
  }

  void add(UChar32 character) {
    digits += u_isdigit(character) ? 1 : 0;
    if (!u_isalpha(character)) return;
    ++letters;
    small += u_islower(character) ? 1 : 0;
    capitals += u_isupper(character) ? 1 : 0;
    UErrorCode ignored = U_ZERO_ERROR;
    scripts.insert(uscript_getScript(character, &ignored));
  }
};

// A few words, and not a sentence.
bool is_label(std::string_view cell, const Shape& shape) {
  return shape.letters >= 2 && shape.letters <= 40 && shape.words <= 4 &&
         2 * shape.words <= shape.letters && cell.find_first_of("!?,;") == cell.npos &&
         (!cell.ends_with('.') || shape.letters <= 3);
}

bool stands_out(const Shape& label, const Shape& beneath) {
  if (beneath.cells < kFewestWitnesses) return false;
  const bool over_numbers = beneath.letters == 0 && beneath.digits >= beneath.cells;
  const bool over_symbols = beneath.words >= 3 * beneath.cells && beneath.longest_word <= 4 &&
                            beneath.letters <= 2 * beneath.words && label.longest_word >= 5;
  const bool over_capitals = beneath.small == 0 && beneath.capitals >= beneath.cells &&
                             label.small >= 3 && label.capitals <= label.words;
  const bool over_other_script = label.letters >= 4 && beneath.letters >= beneath.cells &&
                                 !beneath.scripts.contains(*label.scripts.begin());
  return over_numbers || over_symbols || over_capitals || over_other_script;
}

}  // namespace

bool is_shaped_like_header(const FirstRows& rows, size_t row) {
  const std::vector<std::string>& cells = rows[row].cells;
  std::set<std::string> labels;
  std::set<UScriptCode> scripts;
  bool found = false;
  for (size_t column = 0; column < cells.size(); ++column) {
    const std::string& cell = cells[column];
    if (is_blank(cell) || cell == "#") continue;
    Shape label;
    label.add(cell);
    if (!is_label(cell, label) || !labels.insert(folded_name(cell)).second) return false;
    scripts.merge(std::set(label.scripts));

    Shape beneath;
    for (size_t i = row + 1; i < rows.size(); ++i) {
      const std::vector<std::string>& other = rows[i].cells;
      if (other == cells || column >= other.size() || is_blank(other[column])) continue;
      beneath.add(other[column]);
    }
    found = found || stands_out(label, beneath);
  }
  // A header is written in one script, where the odd first pair of a sorted list seldom is.
  return found && labels.size() >= 2 && scripts.size() == 1;
}

}  // namespace regard
