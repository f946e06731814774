#include "tables/table_writer.h"

#include "tables/reading.h"

namespace regard::testing {
namespace {

// The table, with each source in brackets as its output.
std::string written_back(std::string_view contents, std::string_view name = "table",
                         size_t columns = 1) {
  const Scratch scratch;
  TableReader table(scratch.write(name, contents), {}, NeededSides::source, ReadMode::streamed);
  TableWriter writer(table, columns);
  std::string text;
  for (TableRow row; table.next(row);) {
    text +=
        writer.write(row, row.kind == RowKind::data ? Strings{'[' + row.source + ']'} : Strings{});
  }
  return text;
}

TEST(TableWriter, KeepsTheSeparatorTitleAndEveryRow) {
  EXPECT_EQ(written_back("Title\nid;word\n1;\"a\nb\"\n;\n2;c,d\n", "t.csv"),
            "\uFEFFTitle\nid;word;output\n1;\"a\nb\";[a b]\n;;\n2;\"c,d\";\"[c,d]\"\n");
  EXPECT_EQ(written_back("a\tb\nc\n"), "a\tb\t[a]\nc\t\t[c]\n");
  EXPECT_EQ(written_back("a ||| b\n"), "a ||| b ||| [a]\n");
  EXPECT_EQ(written_back("{\"en\": \"a\", \"n\": 1}\n"), "\uFEFFen,n,output\na,1,[a]\n");
}

TEST(TableWriter, DoesNotCutSentencesAtTheirCommas) {
  EXPECT_EQ(written_back("Yes, I do\nNo, not I\n"),
            "Yes, I do\t[Yes, I do]\nNo, not I\t[No, not I]\n");
  EXPECT_EQ(written_back("a\nb,c\nd\n", "t.csv"), "\uFEFFa;[a]\n\"b,c\";\"[b,c]\"\nd;[d]\n");
}

TEST(TableWriter, GivesNewColumnsNamesOfTheirOwn) {
  EXPECT_EQ(written_back("source\toutput\na\tb\n", "t", 2),
            "source\toutput\tnew output\tnew output 2\na\tb\t[a]\t\n");
}

TEST(TableWriter, LetsNoCellBecomeAFormula) {
  for (const std::string cell :
       {"=1+1", "+1", "-a", "-1+2", "-", "@x", "\tx", "\rx", " =1", "\"=1\""}) {
    EXPECT_EQ(guard_formula(cell), '\'' + cell);
    EXPECT_EQ(unguard_formula('\'' + cell), cell);
  }
  for (const char* cell : {"", "a=b", "-3", "-0.5", "-1,5", "-2e-3", "'tis"}) {
    EXPECT_EQ(guard_formula(cell), cell);
    EXPECT_EQ(unguard_formula(cell), cell);
  }
  EXPECT_EQ(written_back("=a\t-1\t@b\n"), "'=a\t-1\t'@b\t[=a]\n");
}

}  // namespace
}  // namespace regard::testing
