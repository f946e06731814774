#include "faithful/characters.h"

#include <unicode/uchar.h>
#include <unicode/uscript.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>

#include "base/text_parts.h"

namespace regard {
namespace {

// Calls visit(code, bytes).
template <class Visit>
void for_each_character(std::string_view text, const Visit& visit) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  for (size_t start = 0, end = 0; start < text.size(); start = end) {
    UChar32 code = 0;
    U8_NEXT_OR_FFFD(bytes, end, text.size(), code);  // NOLINT(bugprone-*): ICU's macro
    visit(code, text.substr(start, end - start));
  }
}

bool is_in(std::u32string_view list, UChar32 code) { return list.find(code) != list.npos; }

bool is_in_category(UChar32 code, uint32_t mask) { return (U_GET_GC_MASK(code) & mask) != 0; }

UScriptCode script_of(UChar32 code) {
  UErrorCode status = U_ZERO_ERROR;
  return uscript_getScript(code, &status);
}

bool is_invisible(UChar32 code) {
  if (code < 0x7F) return code < ' ' && !u_isUWhiteSpace(code);
  return u_hasBinaryProperty(code, UCHAR_DEFAULT_IGNORABLE_CODE_POINT) ||
         (is_in_category(code, U_GC_CC_MASK) && !u_isUWhiteSpace(code));
}

// Whether an invisible character changes how `base`, the last visible one, is drawn.
bool is_spelling(UChar32 code, UChar32 base) {
  const bool selects = u_hasBinaryProperty(code, UCHAR_VARIATION_SELECTOR);
  if (u_hasBinaryProperty(base, UCHAR_EMOJI)) {
    const bool is_flag_letter = code >= 0xE0020 && code <= 0xE007F;
    return selects || (base > 0x7F && (code == 0x200D || is_flag_letter));
  }
  constexpr std::array kUnjoined{USCRIPT_LATIN,  USCRIPT_GREEK,    USCRIPT_CYRILLIC,
                                 USCRIPT_COMMON, USCRIPT_HIRAGANA, USCRIPT_KATAKANA,
                                 USCRIPT_HAN,    USCRIPT_HANGUL};
  return (selects || is_in(U"\u200C\u200D\u180E", code)) &&
         std::ranges::count(kUnjoined, script_of(base)) == 0;
}

// These are most of most texts, and need no look-up.
bool is_ascii_letter(UChar32 code) { return (code | 0x20) >= 'a' && (code | 0x20) <= 'z'; }

Atom::Kind kind_of_character(UChar32 code) {
  if (is_ascii_letter(code)) return Atom::Kind::word;
  if (u_isdigit(code)) return Atom::Kind::digits;
  if (!u_isalpha(code) || code == U'\u02BC') return Atom::Kind::mark;
  const bool is_unspaced = code > 0x7FF && uscript_breaksBetweenLetters(script_of(code));
  return is_unspaced ? Atom::Kind::unspaced_letter : Atom::Kind::word;
}

}  // namespace

std::string without_invisibles(std::string_view text) {
  std::string visible;
  UChar32 base = ' ';
  for_each_character(text, [&](UChar32 code, std::string_view bytes) {
    if (is_invisible(code) && !is_spelling(code, base)) return;
    visible += bytes;
    if (!is_invisible(code)) base = code;
  });
  return to_nfc(visible);
}

std::string with_plain_marks(std::string_view text) {
  std::string plain;
  for_each_character(text, [&](UChar32 code, std::string_view bytes) {
    if (u_isUWhiteSpace(code)) {
      if (!plain.ends_with(' ')) plain += ' ';
    } else if (code < 0x80) {
      plain += bytes;
    } else {
      plain += is_in(U"“”„‟«»＂", code)        ? "\""
               : is_in(U"‘’‚‛‹›´\u02BC", code) ? "'"
               : is_in(U"\u2010\u2011", code)  ? "-"
                                               : bytes;
    }
  });
  return plain;
}

std::vector<Atom> split_atoms(std::string_view text) {
  std::vector<Atom> atoms;
  atoms.reserve(text.size() / 4);
  for_each_character(text, [&](UChar32 code, std::string_view bytes) {
    if (code == ' ' || (!is_ascii_letter(code) && u_isUWhiteSpace(code))) return;
    const Atom next{bytes, kind_of_character(code)};
    const bool touches = !atoms.empty() && atoms.back().touches(next);
    if (touches && ((next.needs_space() && next.kind == atoms.back().kind) ||
                    is_in_category(code, U_GC_M_MASK | U_GC_CF_MASK))) {
      atoms.back().text = spanning(atoms.back().text, bytes);
    } else {
      atoms.push_back(next);
    }
  });
  return atoms;
}

bool begins_sentence(const std::vector<Atom>& atoms, size_t index) {
  for (; index > 0 && atoms[index - 1].is_mark(); --index) {
    bool ends = false;
    for_each_character(atoms[index - 1].text, [&](UChar32 code, std::string_view /*bytes*/) {
      ends = ends || is_in(U":;>…", code) || u_hasBinaryProperty(code, UCHAR_S_TERM);
    });
    if (ends) return true;
  }
  return index == 0;
}

WordCase case_of_word(std::string_view word) {
  int capitals = 0, small = 0;
  bool starts_capital = false;
  for_each_character(word, [&](UChar32 code, std::string_view /*bytes*/) {
    if (u_isupper(code) || u_istitle(code)) {
      starts_capital = starts_capital || capitals + small == 0;
      ++capitals;
    } else if (u_islower(code) && (code != U'ß' || capitals < 2)) {
      ++small;
    }
  });
  if (capitals == 0) return small > 0 ? WordCase::lower : WordCase::none;
  if (capitals == 1 && starts_capital) return WordCase::initial;
  return small == 0 ? WordCase::upper : WordCase::mixed;
}

std::string with_capital(std::string_view text, const std::string& language) {
  const std::vector<Atom> atoms = split_atoms(text);
  const auto word = std::ranges::find_if_not(atoms, &Atom::is_mark);
  if (word == atoms.end() || case_of_word(word->text) != WordCase::lower) return std::string(text);
  const std::string_view letter = split_letters(word->text).front();
  return std::string(text).replace(letter.data() - text.data(), letter.size(),
                                   to_case(letter, LetterCase::upper, language));
}

bool is_unit_sign(std::string_view character) {
  bool is_sign = false;
  for_each_character(character, [&](UChar32 code, std::string_view /*bytes*/) {
    is_sign = is_in_category(code, U_GC_SC_MASK) || is_in(U"%‰°", code);
  });
  return is_sign;
}

int count_characters(std::string_view text) {
  return static_cast<int>(std::ranges::count_if(text, [](char c) { return !U8_IS_TRAIL(c); }));
}

int reading_length(std::string_view text) {
  int length = 0;
  for_each_character(text, [&](UChar32 code, std::string_view bytes) {
    length += code > 0x7FF && starts_wide(bytes) ? 3 : 1;
  });
  return length;
}

std::string digits_of(std::string_view text) {
  std::string digits;
  for_each_character(text, [&](UChar32 code, std::string_view /*bytes*/) {
    if (u_isdigit(code)) digits += static_cast<char>('0' + u_charDigitValue(code));
  });
  return digits;
}

char32_t zero_of(std::string_view text) {
  char32_t zero = 0;
  for_each_character(text, [&](UChar32 code, std::string_view /*bytes*/) {
    if (zero == 0 && u_isdigit(code)) zero = code - u_charDigitValue(code);
  });
  return zero;
}

std::string with_digits_from(char32_t zero, std::string_view text) {
  std::string written;
  for_each_character(text, [&](UChar32 code, std::string_view bytes) {
    written += u_isdigit(code) ? as_utf8(zero + u_charDigitValue(code)) : std::string(bytes);
  });
  return written;
}

std::string as_utf8(char32_t code) {
  std::array<char, U8_MAX_LENGTH> bytes{};
  size_t length = 0;
  U8_APPEND_UNSAFE(bytes, length, code);  // NOLINT(bugprone-*): ICU's macro
  return {bytes.data(), length};
}

}  // namespace regard
