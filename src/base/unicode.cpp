#include "base/unicode.h"

#include <unicode/bytestream.h>
#include <unicode/casemap.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <cstdint>
#include <limits>

#include "base/fail.h"

namespace regard {
namespace {

struct Character {
  UChar32 code;  // negative for an ill-formed sequence
  std::string_view bytes;
};

// Removes the first character from `text`, which is not empty.
inline Character take_character(std::string_view& text) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  size_t length = 0;
  UChar32 code = 0;
  U8_NEXT(bytes, length, text.size(), code);  // NOLINT(bugprone-*): ICU's macro
  const Character first{code, text.substr(0, length)};
  text.remove_prefix(length);
  return first;
}

bool is_white_space(UChar32 code) {
  if (code < 0x80) return code == ' ' || (code >= '\t' && code <= '\r');
  return u_isUWhiteSpace(code);
}

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char byte) { return U8_IS_SINGLE(byte); });
}

// What rewrite(sink, status) makes of `text`.
template <class Rewrite>
std::string rewritten(std::string_view text, const Rewrite& rewrite) {
  if (text.size() > std::numeric_limits<int32_t>::max()) {
    refuse("a text of {} bytes is too long; split it into sentences", text.size());
  }
  if (!is_valid_utf8(text)) refuse("the text is not valid UTF-8; convert it to UTF-8 first");
  std::string result;
  icu::StringByteSink<std::string> sink(&result, static_cast<int32_t>(text.size()));
  UErrorCode status = U_ZERO_ERROR;
  rewrite(sink, status);
  if (U_FAILURE(status)) fail("ICU could not convert the text: {}", u_errorName(status));
  return result;
}

// ICU reorders combining marks in quadratic time, so an absurdly long run is normalised in parts.
size_t length_to_normalize(std::string_view text, const icu::Normalizer2& normalizer) {
  constexpr size_t kMostMarks = 1000;
  std::string_view rest = text;
  for (size_t marks = 0; text.size() > kMostMarks && !rest.empty();) {
    marks = normalizer.hasBoundaryBefore(take_character(rest).code) ? 0 : marks + 1;
    if (marks == kMostMarks) return text.size() - rest.size();
  }
  return text.size();
}

std::string normalized(std::string_view text, const icu::Normalizer2* (*form)(UErrorCode&)) {
  if (is_ascii(text)) return std::string(text);
  return rewritten(text, [&](icu::ByteSink& sink, UErrorCode& status) {
    const icu::Normalizer2* normalizer = form(status);
    for (std::string_view rest = text; normalizer != nullptr && !rest.empty();) {
      const std::string_view part = rest.substr(0, length_to_normalize(rest, *normalizer));
      normalizer->normalizeUTF8(0, icu::StringPiece(part), sink, nullptr, status);
      rest.remove_prefix(part.size());
    }
  });
}

}  // namespace

bool is_valid_utf8(std::string_view bytes) {
  while (!bytes.empty()) {
    if (take_character(bytes).code < 0) return false;
  }
  return true;
}

std::string to_valid_utf8(std::string_view bytes) {
  std::string text;
  text.reserve(bytes.size());
  while (!bytes.empty()) {
    const Character character = take_character(bytes);
    text += character.code < 0 ? "\uFFFD" : character.bytes;
  }
  return text;
}

std::string to_nfc(std::string_view text) {
  return normalized(text, icu::Normalizer2::getNFCInstance);
}

std::string to_nfd(std::string_view text) {
  return normalized(text, icu::Normalizer2::getNFDInstance);
}

std::string to_case(std::string_view text, LetterCase letter_case, const std::string& language) {
  if (letter_case == LetterCase::mixed) return std::string(text);
  return rewritten(text, [&](icu::ByteSink& sink, UErrorCode& status) {
    if (letter_case == LetterCase::lower) {
      icu::CaseMap::utf8ToLower(language.c_str(), 0, icu::StringPiece(text), sink, nullptr, status);
    } else {
      icu::CaseMap::utf8ToUpper(language.c_str(), 0, icu::StringPiece(text), sink, nullptr, status);
    }
  });
}

bool has_own_case_rules(const std::string& language, LetterCase letter_case) {
  // What Turkish and Azerbaijani, Lithuanian, Greek and Armenian treat in their own ways.
  constexpr std::string_view kTelling = "Ii \u00CC i\u0307 \u03AC\u03B1 \u0587";
  return to_case(kTelling, letter_case, language) != to_case(kTelling, letter_case);
}

bool is_blank(std::string_view text) {
  while (!text.empty()) {
    if (!is_white_space(take_character(text).code)) return false;
  }
  return true;
}

bool has_only_letters(std::string_view text) {
  while (!text.empty()) {
    const UChar32 code = take_character(text).code;
    if ((U_GET_GC_MASK(code) & (U_GC_L_MASK | U_GC_M_MASK)) == 0) return false;
  }
  return true;
}

std::string_view trim_punctuation(std::string_view text) {
  std::string_view core;
  for (std::string_view rest = text; !rest.empty();) {
    const auto [code, bytes] = take_character(rest);
    // An apostrophe is a letter in many languages, and the others are as in C# and %s.
    constexpr std::u32string_view kOfWords = U"'\u2019#%&@";
    if (!u_ispunct(code) || kOfWords.find(code) != kOfWords.npos)
      core = {core.empty() ? bytes.begin() : core.begin(), bytes.end()};
  }
  return core.empty() ? text : core;
}

std::vector<std::string_view> split_words(std::string_view text) {
  std::vector<std::string_view> words;
  const char* start = text.data();
  const auto end_word = [&](const char* end) {
    if (end != start) words.emplace_back(start, end);
    start = text.data();
  };
  while (!text.empty()) {
    const Character character = take_character(text);
    if (is_white_space(character.code)) end_word(character.bytes.data());
  }
  end_word(text.data());
  return words;
}

std::vector<std::string_view> split_characters(std::string_view text) {
  std::vector<std::string_view> characters;
  characters.reserve(text.size());
  while (!text.empty()) characters.push_back(take_character(text).bytes);
  return characters;
}

std::string_view first_character(std::string_view text) {
  size_t size = 1;
  while (size < text.size() && U8_IS_TRAIL(text[size])) ++size;
  return text.substr(0, size);
}

std::string_view last_character(std::string_view text) {
  size_t start = text.empty() ? 0 : text.size() - 1;
  while (start > 0 && U8_IS_TRAIL(text[start])) --start;
  return text.substr(start);
}

std::vector<std::string_view> split_letters(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* composer = icu::Normalizer2::getNFCInstance(status);
  if (U_FAILURE(status)) fail("ICU could not load its tables: {}", u_errorName(status));
  std::vector<std::string_view> letters;
  for (bool follows_letter = false; !text.empty();) {
    const auto [code, bytes] = take_character(text);
    if (follows_letter && code >= 0 && !is_white_space(code) &&
        !composer->hasBoundaryBefore(code)) {
      letters.back() = {letters.back().data(), letters.back().size() + bytes.size()};
    } else if (!is_white_space(code)) {
      letters.push_back(bytes);
    }
    follows_letter = !is_white_space(code);
  }
  return letters;
}

bool starts_wide(std::string_view text) {
  if (text.empty()) return false;
  const UChar32 code = take_character(text).code;
  const int width = u_getIntPropertyValue(code, UCHAR_EAST_ASIAN_WIDTH);
  return (width == U_EA_WIDE || width == U_EA_FULLWIDTH) &&
         u_getIntPropertyValue(code, UCHAR_HANGUL_SYLLABLE_TYPE) == U_HST_NOT_APPLICABLE;
}

std::string_view cut_at_character(std::string_view text, size_t max_bytes) {
  if (text.size() <= max_bytes) return text;
  while (max_bytes > 0 && U8_IS_TRAIL(text[max_bytes])) --max_bytes;
  return text.substr(0, max_bytes);
}

}  // namespace regard
