#include "tables/reading.h"

namespace regard::testing {
namespace {

using ::testing::HasSubstr;

TEST(Formats, GiveTheSamePairsHoweverTheTableWasSaved) {
  for (const char* table : {
           "a b\tc\nd\té\n",
           "a b,c\r\nd,é",
           "a b;c\nd;é\n",
           "a b, c\nd, é\n",
           "\"a b\", \"c\"\n\"d\", \"é\"\n",
           "\uFEFF\"source\",\"target\"\n\"a b\",\"c\"\nd,é\n",
           "a b, c\n\"d\",\"é\"\n",
           "My words\t\n\t\na b\tc\nd\té\n",
           "sep=;\na b;c\nd;é\n",
           "a b ||| c\nd ||| é\n",
           "\n \nMy words\n\nSOURCE\tTARGET\na b\tc\n\t\nd\té\n\n",
           "My words;;\n;;\nid;English;Deutsch\n1;a b;c\n;;\n2;d;é\n",
           "Words, spring term\n\nen,de\na b,c\n\uFEFFEN,DE\nd,é\n",
           ",target,notes,source\n0,c,,a b\n1,é,x,d\n",
           "{\"in\": \"a b\", \"out\": \"c\"}\n\n{\"out\": \"\\u00e9\", \"in\": \"d\"}\n",
           ("{\"id\":1,\"translation\":{\"en\":\"a b\",\"de\":\"c\"}}\n"
            "{\"id\":2,\"translation\":{\"en\":\"d\",\"de\":\"é\"},\"seen\":[1,2]}\n"),
       }) {
    for (const char* name : {"t", "t.tsv", "t.csv"}) {
      EXPECT_EQ(pairs_in(table, {}, name), (Strings{"a b|c", "d|é"})) << name << '\n' << table;
    }
  }
}

TEST(Formats, CountEveryRowThatIsSkipped) {
  EXPECT_THAT(note_on("Title\n\nen,de\na,b\n,\nen,de\n\"c\nd\",e\n"),
              HasSubstr("CSV with commas, header on line 3; source \"en\", target \"de\"; 2 pairs, "
                        "the first \"a\" -> \"b\"; skipped 1 title row, 2 blank rows, 1 repeated "
                        "header; line breaks became spaces in 1 cell"));
}

TEST(Formats, SkipCommentsAboveTheTableButNoRow) {
  for (const char* table :
       {"# made on Monday\na\tb\n", "#separator:tab\n#html:false\n\na\tb\n",
        "# by \"me\", today\n#\na,b\n", "# x; y; z\nen;de\na;b\n", "# x\n#,en,de\n1,a,b\n",
        "# x\n{\"in\": \"a\", \"out\": \"b\"}\n", "# x\na ||| b\n", "// x, y\na,b\n"}) {
    EXPECT_EQ(pairs_in(table), Strings{"a|b"}) << table;
    EXPECT_THAT(note_on(table), HasSubstr("comment line")) << table;
  }
  for (const char* table : {"#x\t#y\na\tb\n", "#x,#y\na,b\n", "# note\n#x\t#y\na\tb\n"}) {
    EXPECT_EQ(pairs_in(table), (Strings{"#x|#y", "a|b"})) << table;
  }
}

TEST(Formats, MayBePartedBySingleBars) {
  const Strings expected{"Yes, go|Ja, geh", "No, stay|Nein, bleib"};
  for (const char* table :
       {"Yes, go|Ja, geh\nNo, stay|Nein, bleib\n", "\"Yes, go\"|Ja, geh\nNo, stay|Nein, bleib\n",
        "| en | de |\n|---|:--|\n| Yes, go | Ja, geh |\n| No, stay | Nein, bleib |\n"}) {
    EXPECT_EQ(pairs_in(table, {}, "t.csv"), expected) << table;
  }
  EXPECT_EQ(pairs_in("ox,N|PL\ngo,V|PST\n"), (Strings{"ox|N|PL", "go|V|PST"}));
}

TEST(Formats, HoldBeyondTheRowsThatWereLookedAt) {
  std::string table(500, '\n');
  for (int i = 0; i < 500; ++i) table += "a;\"b;\n\"\n";
  EXPECT_EQ(pairs_in(table), Strings(500, "a|b; "));
  EXPECT_THAT(refusal_of(table + "a;b;c\n"), HasSubstr("line 1501: the row has 3 cells"));
}

TEST(Formats, ThatAreNotTablesGetTheirCauseNamed) {
  EXPECT_THAT(refusal_of("One.\nTwo, three.\nFour.\nFive.\n"), HasSubstr("two line-aligned files"));
  EXPECT_THAT(refusal_of("PK\x03\x04 and so on"), HasSubstr("damaged or cut short"));
  EXPECT_THAT(refusal_of(std::string_view("a\0\t\0b\0\n\0", 8)), HasSubstr("--encoding utf-16le"));
  for (const char* table : {"a\tb\rc\td\r", "\"a\",b\r\"c\",d\r", "a ||| b\rc ||| d\r"}) {
    EXPECT_THAT(refusal_of(table), HasSubstr("bare CR")) << table;
  }
}

TEST(Formats, MayBeFilesThatWerePastedOrJoined) {
  const Strings clean{"a, b|c", "d, e|f"};
  EXPECT_EQ(pairs_in("a, b\r\tc\r\nd, e\r\tf\r\n"), clean);
  EXPECT_EQ(pairs_in("\uFEFF\"a, b\",c\n\uFEFF\"d, e\",f\n"), clean);
}

TEST(Tsv, WarnsOfAStrayTabFarDown) {
  std::string table;
  for (int row = 0; row < 1500; ++row) table += "a dog\tein Hund\n";
  EXPECT_THAT(corpus_in(table + "Name:\tBo\tName: Bo\n").messages().warnings,
              ::testing::ElementsAre(HasSubstr("line 1501: the row has more cells")));
}

TEST(Tsv, HasNoQuoting) {
  EXPECT_EQ(pairs_in("\"ab\ta b\ncd\tc d\n"), (Strings{"\"ab|a b", "cd|c d"}));
  EXPECT_EQ(pairs_in("a\tb\textra\n\n \n\tc\nd\t\te"), (Strings{"a|b", "|c", "d|"}));
  EXPECT_EQ(pairs_in("a, b\tc; d\ne, f\tg; h\n"), (Strings{"a, b|c; d", "e, f|g; h"}));
}

TEST(Tsv, RefusesARowWithNoTab) {
  EXPECT_THAT(refusal_of("a\tb\nc,d\n"), HasSubstr("table, line 2: the row has no tab"));
  EXPECT_THAT(refusal_of("Words\na\tb\n"), HasSubstr("if it is a title"));
}

TEST(Tsv, InQuotesGetsAWarningAndAWayOut) {
  const char* table = "\"a\"\t\"b\"\n\"c\"\t\"d\"\n";
  EXPECT_THAT(corpus_in(table).messages().warnings.at(0), HasSubstr("every cell is in quotes"));
  EXPECT_EQ(pairs_in(table, {.format = TableFormat::csv_tab}), (Strings{"a|b", "c|d"}));
  EXPECT_THAT(corpus_in("a\t\"b \"\"c\"\"\"\n").messages().warnings.at(0),
              HasSubstr("quoted as in CSV"));
  EXPECT_TRUE(corpus_in("a\t\"b?\"\"c.\"\nsay \"d\" now\te\n").messages().warnings.empty());
  EXPECT_THAT(corpus_in("a\tb\n\"c\td\"\te\n").messages().warnings.at(0),
              HasSubstr("line 2: a cell seems"));
  EXPECT_TRUE(corpus_in("a\t\"Why?\"\"So.\" \"Oh.\"\n\"b\tc\n").messages().warnings.empty());
  EXPECT_THAT(corpus_in("a\t\"b, c\"\n").messages().warnings.at(0), HasSubstr("quoted as in CSV"));
  EXPECT_TRUE(corpus_in("\"Go.\"\t\"Geh.\"\nNo.\tNein.\n").messages().warnings.empty());
}

TEST(Csv, KeepsSpacesAndQuotedText) {
  EXPECT_THAT(note_on("a ,b\nc,d\n"), HasSubstr("were kept in 1 row"));
  EXPECT_EQ(pairs_in(" a ,b \n\"c,\"\"d\"\"\", e\n\"f\r\ng\",h\ri\n"),
            (Strings{" a |b ", "c,\"d\"| e", "f g|h\ri"}));
}

TEST(Csv, TellsCommasFromSemicolonsOrAsks) {
  EXPECT_EQ(pairs_in("go,went,V;PST\nox,oxen,N;NOM;PL\n"),
            (Strings{"go\tV;PST|went", "ox\tN;NOM;PL|oxen"}));
  EXPECT_EQ(pairs_in("source;target\na, b;c\n"), Strings{"a, b|c"});
  EXPECT_THAT(refusal_of("a,b;c\nd,e;f\n"), HasSubstr("--table-format csv-semicolon"));
  EXPECT_EQ(pairs_in("a,b;c\n", {.format = TableFormat::csv_semicolon}), Strings{"a,b|c"});
  EXPECT_EQ(pairs_in("a,b;c\n", {.format = TableFormat::csv_comma}), Strings{"a|b;c"});
}

TEST(Csv, RefusesBrokenQuotingByLine) {
  EXPECT_THAT(refusal_of("a,b\nc,5\" disk\n"), HasSubstr("line 2: a quote is out of place"));
  EXPECT_THAT(refusal_of("a,b\n\"c,d\ne,f\n"), HasSubstr("line 2: a quote opens a cell"));
  EXPECT_THAT(refusal_of("a,b\nc, then d,e\nf,g\n"), HasSubstr("line 2: the row has 3 cells"));
  EXPECT_EQ(pairs_in("a,b\nc,d,,\ne,f\n").size(), 3);
}

TEST(JsonLines, KeepNumbersAsWrittenAndJoinListsOfFeatures) {
  EXPECT_EQ(pairs_in(R"({"a": 1.50, "b": true})"), Strings{"1.50|true"});
  EXPECT_EQ(pairs_in(R"({"tags": ["V", "PST"], "a": "go", "b": null})"), Strings{"go\tV;PST|"});
  EXPECT_EQ(pairs_in(R"({"t": {"de": "x\r\ny", "en": "z"}})", {.source_column = "EN"}),
            Strings{"z|x y"});
}

TEST(JsonLines, KeepTheirOrderIfTheFirstRecordHasAGap) {
  EXPECT_EQ(pairs_in("{\"b\": \"x\"}\n{\"a\": \"y\", \"b\": \"z\"}\n"), (Strings{"|x", "y|z"}));
}

TEST(JsonLines, RefuseWhatIsNotOneFlatRecordALine) {
  EXPECT_THAT(refusal_of(R"({"a": "x", "b": ["y"]})"), HasSubstr("line 1: \"b\" is a list"));
  EXPECT_THAT(refusal_of("{\"a\":\"x\",\"b\":\"y\"}\n{\"a\":\n"),
              HasSubstr("line 2: the line is not valid JSON"));
  EXPECT_THAT(refusal_of("[\n{\"a\":\"x\",\"b\":\"y\"}\n]\n"), HasSubstr("jq -c"));
  EXPECT_THAT(refusal_of(R"({"a": "x", "a": "y"})"), HasSubstr("twice"));
  std::string deep;
  for (int i = 0; i < 100; ++i) deep += "{\"a\":";
  EXPECT_THAT(refusal_of(deep + '1' + std::string(100, '}')), HasSubstr("nested"));
}

}  // namespace
}  // namespace regard::testing
