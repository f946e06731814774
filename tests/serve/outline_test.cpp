#include "serve/outline.h"

#include <gtest/gtest.h>

namespace regard::serve {
namespace {

std::string bracketed(const Outline& outline) {
  std::vector<std::string> sentences = outline.sentences();
  for (std::string& sentence : sentences) sentence.insert(0, "[").append("]");
  return outline.reassemble(sentences);
}

TEST(Outline, LinesEndAtLfOrCrlfAlone) {
  EXPECT_EQ(bracketed(Outline::by_lines("a\u2028b\r\n\n c\rd\f\ne\r")),
            "[a\u2028b]\r\n[]\n[ c\rd\f]\n[e\r]");
  EXPECT_EQ(bracketed(Outline::by_lines("a\n")), "[a]\n");
  EXPECT_EQ(bracketed(Outline::by_lines("")), "[]");
}

TEST(Outline, RunningTextKeepsItsMarginsAndItsLastLineEnd) {
  EXPECT_EQ(bracketed(Outline::by_sentences("One. It went\non.\r\n \n- Two\nmore", "en")),
            "[One.] [It went on.]\r\n \n- [Two more]");
  EXPECT_EQ(bracketed(Outline::by_sentences("", "")), "");
}

}  // namespace
}  // namespace regard::serve
