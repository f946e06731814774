#include "tokenize/shown_tokens.h"

#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include "base/unicode.h"

namespace regard {
namespace {

bool has_category(UChar32 c, uint32_t mask) { return (U_GET_GC_MASK(c) & mask) != 0; }

UChar32 code_of(std::string_view character) {
  return icu::UnicodeString::fromUTF8(icu::StringPiece(character)).char32At(0);
}

UChar32 visible(UChar32 c) {
  if (c < ' ') return U'␀' + c;
  if (has_category(c, U_GC_ZS_MASK)) return U'␣';
  if (u_hasBinaryProperty(c, UCHAR_JOIN_CONTROL)) return c;  // part of the spelling
  const bool is_hidden = has_category(c, U_GC_CC_MASK | U_GC_CF_MASK | U_GC_Z_MASK) ||
                         u_hasBinaryProperty(c, UCHAR_NONCHARACTER_CODE_POINT);
  return is_hidden ? U'\uFFFD' : c;
}

bool is_narrow_letter(std::string_view character) {
  return has_only_letters(character) && !starts_wide(character);
}

std::string label_of(std::string_view text, std::string_view before, TokenKind kind) {
  if (text.empty()) return "…";
  if (text.size() > 1 && text.front() == ' ') return made_visible(text.substr(1));
  const bool goes_on = kind == TokenKind::subword && !before.empty() &&
                       is_narrow_letter(split_characters(before).back()) &&
                       is_narrow_letter(split_characters(text).front());
  return (goes_on ? "-" : "") + made_visible(text);
}

}  // namespace

std::vector<ShownToken> show_tokens(const Tokenizer& tokenizer, std::span<const std::string> pieces,
                                    size_t text_tokens) {
  constexpr size_t kLongestCharacter = 4;
  std::vector<ShownToken> shown;
  std::string bytes;  // of a character that is spelt by several tokens; the last one shows it
  for (const std::string& piece : pieces) {
    const bool is_text = shown.size() < text_tokens;
    if (!is_text) bytes = " ";
    bytes += is_text ? tokenizer.surface(piece) : piece;
    std::string text;
    if (is_valid_utf8(bytes) || bytes.size() >= kLongestCharacter) {
      text = to_valid_utf8(bytes);
      bytes.clear();
    }
    std::string label = label_of(text, shown.empty() ? "" : shown.back().text, tokenizer.kind());
    shown.push_back({std::move(text), std::move(label)});
  }
  return shown;
}

std::string made_visible(std::string_view text) {
  std::string shown;
  for (const std::string_view character : split_characters(text)) {
    // A mark with no letter of its own would settle on the frame.
    if (shown.empty() && cells_of(character) == 0 &&
        visible(code_of(character)) == code_of(character))
      shown = "◌";
    icu::UnicodeString(visible(code_of(character))).toUTF8String(shown);
  }
  return shown;
}

int cells_of(std::string_view character) {
  const UChar32 c = code_of(character);
  const int jamo = u_getIntPropertyValue(c, UCHAR_HANGUL_SYLLABLE_TYPE);
  if (has_category(c, U_GC_MN_MASK | U_GC_ME_MASK | U_GC_CF_MASK) || jamo == U_HST_VOWEL_JAMO ||
      jamo == U_HST_TRAILING_JAMO) {
    return 0;
  }
  const int width = u_getIntPropertyValue(c, UCHAR_EAST_ASIAN_WIDTH);
  return width == U_EA_WIDE || width == U_EA_FULLWIDTH ? 2 : 1;
}

}  // namespace regard
