#pragma once

#include <string>
#include <string_view>
#include <vector>

// What a reader sees of a text. All text here is valid UTF-8.
namespace regard {

// Composed, and without the characters that show nothing, such as soft hyphens and marks of
// direction. Joiners stay where they are part of a script's spelling, or of an emoji.
std::string without_invisibles(std::string_view text);

// Each run of white space becomes a space, and each quotation mark and hyphen the keyboard's.
std::string with_plain_marks(std::string_view text);

// A word, a run of digits, or any other character but white space.
struct Atom {
  enum class Kind { word, unspaced_letter, digits, mark };

  std::string_view text;
  Kind kind = Kind::mark;

  bool is_word() const { return kind == Kind::word; }
  bool is_mark() const { return kind == Kind::mark; }
  bool has_letters() const { return kind <= Kind::unspaced_letter; }
  // Whether it would run together with another such.
  bool needs_space() const { return kind == Kind::word || kind == Kind::digits; }
  bool touches(const Atom& next) const { return text.end() == next.text.begin(); }
};

std::vector<Atom> split_atoms(std::string_view text);

// Whether the atom at `index` is the first of a sentence to hold a letter or a digit.
bool begins_sentence(const std::vector<Atom>& atoms, size_t index);

// "dog", "Dog", "DOG" and "iPod". One capital alone is `initial`.
enum class WordCase { none, lower, initial, upper, mixed };

WordCase case_of_word(std::string_view word);

// With a capital for its first letter, unless its first word has one already, as "iPod" has.
std::string with_capital(std::string_view text, const std::string& language);

// Such as $, % and °.
bool is_unit_sign(std::string_view character);

int count_characters(std::string_view text);
// The same, but a character of Chinese or the like says as much as three letters.
int reading_length(std::string_view text);

// The values of a text's decimal digits, in any script, as 0 to 9.
std::string digits_of(std::string_view text);
// The zero of the script of its first digit, or 0 if it has none.
char32_t zero_of(std::string_view text);
// With its digits in the script that has this zero.
std::string with_digits_from(char32_t zero, std::string_view text);

std::string as_utf8(char32_t code);

}  // namespace regard
