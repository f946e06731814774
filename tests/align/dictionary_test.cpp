#include "align/dictionary.h"

#include <gtest/gtest.h>

#include "regard/error.h"
#include "support/scratch.h"

namespace regard::testing {
namespace {

Dictionary read(std::string_view contents) {
  const Scratch scratch;
  return Dictionary::read(scratch.write("words", contents));
}

TEST(Dictionary, TheMostProbableEntryWinsAndThenTheFirst) {
  const Dictionary words = read("dog\tKöter\t0.1\ndog\tHund\t0.9\ncat Katze\ncat Kater\n");
  EXPECT_EQ(words.translate("dog"), "Hund");
  EXPECT_EQ(words.translate("cat"), "Katze");
  EXPECT_EQ(words.translate("Jane"), "Jane");
  EXPECT_EQ(read(words.text(false)).text(false), "cat\tKatze\t1\ndog\tHund\t0.9\n");
}

TEST(Dictionary, ReadsFilesAsPeopleSaveThem) {
  const Dictionary words = read(
      "\xEF\xBB\xBF"
      "cafe\u0301 \t das Café\t\r\n\r\n\t\t\n");
  EXPECT_EQ(words.text(false), "café\tdas Café\t1\n");
}

TEST(Dictionary, RefusesLinesOfAnotherShape) {
  for (const char* line :
       {"dog\n", "dog der Hund\n", "dog\tHund\t0,9\n", "a\tb\t1\tx\n", "a b 1 2 3\n"}) {
    EXPECT_THROW(read(line), InputError) << line;
  }
}

}  // namespace
}  // namespace regard::testing
