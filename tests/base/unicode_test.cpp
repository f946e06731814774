#include "base/unicode.h"

#include <gtest/gtest.h>

#include "regard/error.h"

namespace regard {
namespace {

using Views = std::vector<std::string_view>;

TEST(Unicode, TellsIllFormedUtf8) {
  EXPECT_TRUE(is_valid_utf8(""));
  EXPECT_TRUE(is_valid_utf8(std::string_view("a\0b", 3)));
  EXPECT_TRUE(is_valid_utf8("é中😀\uFFFD\U0010FFFF"));
  // Latin-1, a lone trail, a cut character, an overlong form, a surrogate, and past U+10FFFF.
  for (const char* bytes :
       {"caf\xE9", "\x80", "\xE4\xB8", "\xC0\xAF", "\xED\xA0\x80", "\xF4\x90\x80\x80"}) {
    EXPECT_FALSE(is_valid_utf8(bytes));
    EXPECT_TRUE(is_valid_utf8(to_valid_utf8(bytes)));
    EXPECT_THROW(to_nfc(bytes), InputError);
  }
  EXPECT_EQ(to_valid_utf8("é\xE4\xB8z"), "é\uFFFDz");
}

TEST(Unicode, ComposesAndChangesNothingElse) {
  EXPECT_EQ(to_nfc("cafe\u0301 \u1112\u1161\u11AB"), "caf\u00E9 \uD55C");
  for (const char* text : {"", " plain\t", "pʰ lʷ x² ﬁ Ａ\u00A0"}) EXPECT_EQ(to_nfc(text), text);
}

TEST(Unicode, SplitsWordsAtWhiteSpaceOnly) {
  EXPECT_EQ(split_words(" a,b\t\tc\u00A0d\u3000é\u2028f\u0085"),
            (Views{"a,b", "c", "d", "é", "f"}));
  EXPECT_EQ(split_words("a\u200Bb\x1F"), Views{"a\u200Bb\x1F"});
  EXPECT_EQ(split_words(" \r"), Views{});
  EXPECT_EQ(split_words({}), Views{});
}

TEST(Unicode, SplitsCodePoints) {
  EXPECT_EQ(split_characters("a é中😀"), (Views{"a", " ", "é", "中", "😀"}));
}

TEST(Unicode, TellsBlankText) {
  EXPECT_TRUE(is_blank(""));
  EXPECT_TRUE(is_blank(" \t\f\u3000"));
  EXPECT_FALSE(is_blank(" . "));
  EXPECT_FALSE(is_blank("\xA0"));
}

TEST(Unicode, CutsBetweenCharacters) {
  EXPECT_EQ(cut_at_character("a中b", 3), "a");
  EXPECT_EQ(cut_at_character("a中b", 4), "a中");
  EXPECT_EQ(cut_at_character("a中b", 9), "a中b");
  EXPECT_EQ(cut_at_character("中", 2), "");
}

}  // namespace
}  // namespace regard
