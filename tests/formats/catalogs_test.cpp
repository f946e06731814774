#include <fmt/format.h>

#include "faithful/accelerators.h"
#include "formats/catalog_pairs.h"
#include "formats/documents.h"

namespace regard::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

Sample po(std::string text) { return {DocumentFormat::po, std::move(text)}; }
Sample json(std::string text) { return {DocumentFormat::json, std::move(text)}; }
Sample xliff(std::string_view units) {
  return {
      DocumentFormat::xliff,
      fmt::format(
          R"(<xliff version="1.2"><file source-language="en" target-language="de"><body>{}</body></file></xliff>)",
          units)};
}

std::string header_with(std::string_view field) {
  return fmt::format("msgid \"\"\nmsgstr \"{}\\n\"\n\n", field);
}

Segments pairs_of(const std::string& bytes, const std::string& name) {
  Segments pairs;
  for (const auto& pair : read_catalog_pairs(bytes, name, "").pairs)
    pairs.push_back(pair.source + '|' + pair.target);
  return pairs;
}

TEST(Po, FillsOnlyEmptyEntriesAndMarksThemFuzzy) {
  const Sample sample = po(
      "#, c-format\r\nmsgctxt \"c\"\r\nmsgid \"Say \\\"%s\\\"\\n\"\r\nmsgstr \"\"\r\n\r\n"
      "#: a.c\r\n#| msgid \"x\"\r\nmsgid \"\"\r\n\"One.\\n\"\r\n\"\\tTwo\"\r\nmsgstr \"\"\r\n\r\n"
      "msgid \"done\"\r\nmsgstr \"\"\r\n\"fertig\"\r\n#~ msgid \"old\"\r\n#~ msgstr \"\"\r\n");
  EXPECT_EQ(sample.segments(), (Segments{"Say \"%s\"", "One.", "Two"}));
  EXPECT_EQ(sample.read().lines, (std::vector<int64_t>{3, 8, 8}));
  EXPECT_EQ(
      sample.with({"\"%s\" \\", "Eins.", "Zwei"}),
      "#, fuzzy, c-format\r\nmsgctxt \"c\"\r\nmsgid \"Say \\\"%s\\\"\\n\"\r\nmsgstr \"\\\"%s\\\" "
      "\\\\\\n\"\r\n\r\n"
      "#: a.c\r\n#, fuzzy\r\n#| msgid \"x\"\r\nmsgid \"\"\r\n\"One.\\n\"\r\n\"\\tTwo\"\r\nmsgstr "
      "\"\"\r\n\"Eins.\\n\"\r\n\"\\tZwei\"\r\n\r\n"
      "msgid \"done\"\r\nmsgstr \"\"\r\n\"fertig\"\r\n#~ msgid \"old\"\r\n#~ msgstr \"\"\r\n");
}

TEST(Po, GivesEachPluralFormItsSource) {
  const auto forms = [](std::string_view rule, std::string_view singular) {
    const std::string filled =
        po(header_with(fmt::format("Plural-Forms: {}", rule)) +
           fmt::format("msgid \"{}\"\nmsgid_plural \"%d files\"\nmsgstr[0] \"\"\nmsgstr[1] \"\"",
                       singular))
            .with({"S", "P"});
    std::string letters = filled.substr(filled.find("msgstr["));
    std::erase_if(letters, [](char c) { return c != 'S' && c != 'P'; });
    return letters;
  };
  constexpr std::string_view kRussian =
      "nplurals=3; plural=n%10==1 && n%100!=11 ? 0 : n%10>=2 && (n%100<10 || n%100>=20) ? 1 : 2;";
  EXPECT_EQ(forms("nplurals=2; plural=(n > 1);", "One file"), "SP");
  EXPECT_EQ(forms("nplurals=1; plural=0;", "%d file"), "P");
  EXPECT_EQ(forms("nplurals=4; plural=n==0 ? 0 : n==1 ? 1 : n<=2 ? 2 : 3;", "One file"), "PSPP");
  EXPECT_EQ(forms(kRussian, "%d file"), "SPP");
  EXPECT_EQ(forms(kRussian, "One file"), "PPP");
  EXPECT_EQ(forms("nplurals=INTEGER; plural=EXPRESSION;", "One file"), "SP");
}

TEST(Po, NamesItsEncodingAndWarnsOfAnotherLanguage) {
  const std::string entry = "msgid \"a\"\nmsgstr \"\"";
  EXPECT_THAT(po(header_with("Content-Type: text/plain; charset=CHARSET") + entry).with({"ü"}),
              HasSubstr("charset=UTF-8\\n"));
  EXPECT_THAT(po(header_with("Content-Type: text/plain; charset=ISO-8859-1") + entry).with({"ü"}),
              HasSubstr("\"\xFC\""));
  EXPECT_EQ(po(header_with("Language: fr") + entry).read().warnings.size(), 1);
  EXPECT_EQ(po(header_with("Language: de_AT") + entry).read().warnings.size(), 0);
}

TEST(Po, WarnsOfAHalfFinishedPlural) {
  const Document half =
      po("msgid \"cat\"\nmsgid_plural \"cats\"\nmsgstr[0] \"Katze\"\nmsgstr[1] \"\"").read();
  EXPECT_THAT(half.warnings, ::testing::ElementsAre(StartsWith("file, line 1: ")));
}

TEST(Po, LeavesNoKeysMarkInAPair) {
  EXPECT_EQ(pairs_of("msgid \"_Reverse\"\nmsgstr \"Orde in_versa\"", "gl.po"),
            Segments{"Reverse|Orde inversa"});
}

TEST(Po, IsRefusedByLineIfDamaged) {
  for (const char* line : {"msgstr \"b", "msgstr \"\\q\"", "msgstr \"b\" c", "msgid \"b\"",
                           "msgstr[0] \"\"", "<<<<<<< HEAD", "# the end"})
    EXPECT_THAT(po(fmt::format("\nmsgid \"a\"\n{}\n", line)).refused(),
                StartsWith("file, line 3: "))
        << line;
}

TEST(Po, GivesItsFinishedPairs) {
  EXPECT_EQ(pairs_of("msgid \"_Open\"\nmsgstr \"Ö_ffnen\"\n#, fuzzy\nmsgid \"a\"\nmsgstr "
                     "\"b\"\nmsgid \"c\"\nmsgstr \"\"\n"
                     "msgid \"%d cat\"\nmsgid_plural \"%d cats\"\nmsgstr[0] \"%d "
                     "Katze\"\nmsgstr[1] \"%d Katzen\"\n"
                     "msgid \"One.\\nTwo.\\n\"\nmsgstr \"Eins.\\nZwei.\\n\"",
                     "de.po"),
            (Segments{"Open|Öffnen", "%d cat|%d Katze", "%d cats|%d Katzen", "One.|Eins.",
                      "Two.|Zwei."}));
}

TEST(Accelerators, FollowTheirKey) {
  const auto moved = [](std::string source, const std::string& translation) {
    const std::string accelerator = take_accelerator(source);
    return source + '|' + with_accelerator(translation, accelerator);
  };
  EXPECT_EQ(moved("E&xit", "Beenden"), "Exit|&Beenden");
  EXPECT_EQ(moved("Save _As...", "%s haben als"), "Save As...|%s haben _als");
  EXPECT_EQ(moved("&Open...", "開く..."), "Open...|開く(&O)...");
  EXPECT_EQ(moved("Dogs & _cats", "Hunde & Katzen"), "Dogs & cats|_Hunde & Katzen");
  EXPECT_EQ(moved("Men && &women", "Er && wir"), "Men && women|Er && &wir");
  for (const std::string plain :
       {"A &&b", "R&D", "a &amp; b", "file_name", "{user_name}", "Tom & Jo", "_a_", "~/x"})
    EXPECT_EQ(moved(plain, "x"), plain + "|x");
}

TEST(Accelerators, AreNotTakenFromProse) {
  for (std::string line : {"Rock&roll", "Call _exit when done.", "see _private"})
    EXPECT_EQ(take_accelerator_of_label(line, {}), "") << line;
  std::string label = "Save _As...";
  EXPECT_EQ(take_accelerator_of_label(label, {}), "_A");
  EXPECT_EQ(label, "Save As...");
}

TEST(JsonMessages, TranslateValuesAndNothingElse) {
  EXPECT_EQ(json(R"({"$schema": "x", "a": {"message": "yes", "description": "no"}})").segments(),
            Segments{"yes"});
  const Sample sample = json(
      "{\"key\": {\"a\" : \"caf\\u00e9 \\\"x\\\\\", \"@a\": {\"b\": \"no\"}, \"c\": [1.0, "
      "\"one\\n\"]}} // note");
  EXPECT_EQ(sample.segments(), (Segments{"café \"x\\", "one"}));
  EXPECT_EQ(sample.unchanged(), sample.bytes);
  EXPECT_EQ(sample.with({"\"ü\"", "eins"}),
            "{\"key\": {\"a\" : \"\\\"ü\\\"\", \"@a\": {\"b\": \"no\"}, \"c\": [1.0, "
            "\"eins\\n\"]}} // note");
  EXPECT_EQ(
      json(
          R"({"a": {"message": "yes", "description": "no", "placeholders": {"p": {"content": "no"}}}})")
          .segments(),
      Segments{"yes"});
  EXPECT_EQ(
      json(R"({"a": {"message": "one", "description": "two"}, "b": "three"})").segments().size(),
      3);
  EXPECT_THAT(json("{\n\"a\": \"b\",\n}").refused(),
              StartsWith("file, line 3: the JSON is broken"));
  EXPECT_THAT(json(repeated("[", 100'000)).refused(), HasSubstr("nested"));
}

TEST(Xliff, AddsTargetsWithTheirCodesForReview) {
  const std::string done =
      R"(<trans-unit><source>b</source><target>B</target></trans-unit><group translate="no"><trans-unit><source>c</source></trans-unit></group>)";
  const std::string source =
      R"(<source>A <g id="1">b</g> <x id="2"/> <bpt id="3">&lt;i></bpt>c<ept id="3">&lt;/i></ept></source>)";
  const Sample sample = xliff("<trans-unit>\n " + source + "</trans-unit>" + done);
  EXPECT_EQ(sample.segments(), Segments{"A <g1>b</g1> <x2/> <g3>c</g3>"});
  EXPECT_EQ(
      sample.with({"<g3>C</g3> & <x2/> <g1>B</g1>"}),
      xliff(
          "<trans-unit>\n " + source +
          "\n <target state=\"needs-review-translation\" state-qualifier=\"mt-suggestion\">"
          R"(<bpt id="3">&lt;i></bpt>C<ept id="3">&lt;/i></ept> &amp; <x id="2"/> <g id="1">B</g></target></trans-unit>)" +
          done)
          .bytes);
  EXPECT_EQ(pairs_of(sample.with({"x"}), "a.xlf"), Segments{"b|B"});
}

TEST(Xliff, KeepsLineEndsThatAreReferences) {
  EXPECT_THAT(xliff("<trans-unit><source>A&#10;&#xA;B&#9;C&#13;\nD</source></trans-unit>")
                  .with({"a", "b", "c", "d"}),
              HasSubstr(">a&#10;&#xA;b&#9;c&#13;\nd</target>"));
}

TEST(Xliff, KnowsAngularsElementsAndEmptySegments) {
  EXPECT_EQ(
      xliff(
          R"(<trans-unit><source>a <x id="START_LINK_1"/>b<x id="CLOSE_LINK"/></source></trans-unit>)")
          .segments(),
      Segments{"a <g1>b</g1>"});
  EXPECT_THAT(
      xliff(
          R"(<trans-unit approved="yes"><source>a</source><seg-source><mrk mtype="seg">a</mrk></seg-source><target><mrk mtype="seg"/></target></trans-unit>)")
          .with({"A"}),
      ::testing::AllOf(HasSubstr(R"(approved="no")"),
                       HasSubstr(R"(<mrk mtype="seg">A</mrk></target>)")));
}

TEST(Xliff, OfVersion2IsFilledAndNamesItsLanguage) {
  const Sample sample{
      DocumentFormat::xliff,
      R"(<x:xliff version="2.0"><x:file><x:unit><x:segment state="initial"><x:source>a <x:pc id="1">b</x:pc></x:source><x:target/></x:segment></x:unit></x:file></x:xliff>)"};
  EXPECT_EQ(
      sample.with({"<g1>B</g1> A"}),
      R"(<x:xliff version="2.0" trgLang="de"><x:file><x:unit><x:segment state="translated" subState="regard:needs-review">)"
      R"(<x:source>a <x:pc id="1">b</x:pc></x:source><x:target><x:pc id="1">B</x:pc> A</x:target></x:segment></x:unit></x:file></x:xliff>)");
}

TEST(Xliff, KeepsWhatItsMarkersSayNotToTranslate) {
  const std::string kept = R"(<sm id="k" translate="no"/>Big <ph id="1"/> Co<em startRef="k"/>)";
  const Sample sample{DocumentFormat::xliff,
                      R"(<xliff version="2.0"><file><unit><segment><source>Ask )" + kept +
                          " now</source></segment></unit></file></xliff>"};
  EXPECT_EQ(sample.segments(), Segments{"Ask <x1/> now"});
  EXPECT_THAT(sample.with({"Jetzt <x1/> fragen"}),
              HasSubstr("<target>Jetzt " + kept + " fragen</target>"));
}

TEST(Xliff, HeedsMarkersAcrossElementsAndSegments) {
  const auto unit = [](const std::string& content) {
    return Sample{DocumentFormat::xliff, R"(<xliff version="2.0"><file><unit><segment><source>)" +
                                             content + "</source></segment></unit></file></xliff>"};
  };
  const std::string start = R"(<sm id="k" translate="no"/>)", end = R"(<em startRef="k"/>)";
  EXPECT_EQ(unit("a " + start + "B</source></segment><segment><source>C" + end + " d").segments(),
            (Segments{"a", "d"}));
  const Sample crossing = unit("a " + start + R"(B <pc id="1">C)" + end + " d</pc>");
  EXPECT_EQ(crossing.segments(), (Segments{"a", "d"}));
  EXPECT_THAT(crossing.with({"x", "y"}),
              HasSubstr("<target>x " + start + R"(B <pc id="1">C)" + end + " y</pc></target>"));
  EXPECT_EQ(unit(R"(a <sm id="k" type="term"/>b)" + end).segments(), Segments{"a <g1>b</g1>"});
}

TEST(Xliff, FindsAKeptTextInATargetThatDoesNotMarkIt) {
  EXPECT_EQ(pairs_of(R"(<xliff version="2.0"><file><unit><segment><source>Ask )"
                     R"(<sm id="k" translate="no"/>Big Co<em startRef="k"/></source>)"
                     "<target>Big Co fragen</target></segment></unit></file></xliff>",
                     "a.xliff"),
            Segments{"Ask <x1/>|<x1/> fragen"});
}

TEST(Xliff, GivesPairsWithTheirCodes) {
  EXPECT_EQ(
      pairs_of(
          xliff(R"(<trans-unit><source><g id="a">x</g> <x id="b"/> <ph id="c">%s</ph></source>)"
                R"(<target><ph id="c">%s</ph> <x id="b"/> <g id="a">y</g></target></trans-unit>)")
              .bytes,
          "a.xliff"),
      Segments{"<g1>x</g1> <x2/> %s|%s <x2/> <g1>y</g1>"});
}

TEST(Xml, IsRefusedByLineIfDamagedOrDangerous) {
  EXPECT_THAT(xliff("\n<trans-unit>\n</source>").refused(),
              StartsWith("file, line 3: the XML is broken"));
  EXPECT_THAT(xliff("\n<trans-unit><source>&nbsp;</source></trans-unit>").refused(),
              StartsWith("file, line 2: \"&nbsp;\""));
  EXPECT_THAT(xliff(repeated("<g>", 2000) + repeated("</g>", 2000)).refused(), HasSubstr("nested"));
  EXPECT_THAT(
      (Sample{DocumentFormat::tmx, "<!DOCTYPE tmx [<!ENTITY a SYSTEM 'file'>]><tmx/>"}).refused(),
      HasSubstr("declares entities"));
}

TEST(TmxDocument, GetsTheLanguageThatAUnitLacks) {
  const std::string source = R"(<tuv xml:lang="EN-us"><seg>a <ph>%s</ph></seg></tuv>)";
  const auto memory = [&](const std::string& added) {
    return "<tmx><body><tu>" + source + added + "</tu><tu>" + source +
           "<tuv xml:lang='de'><seg>b</seg></tuv></tu></body></tmx>";
  };
  EXPECT_EQ(
      (Sample{DocumentFormat::tmx, memory("")}).with({"<x1/> A"}),
      memory(
          R"(<tuv xml:lang="de" creationid="MT!"><prop type="x-state">needs-review</prop><seg><ph>%s</ph> A</seg></tuv>)"));
}

TEST(SegmentPairs, HaveTheCodesThatADocumentWould) {
  using Pairs = std::vector<std::pair<std::string, std::string>>;
  EXPECT_EQ(as_segment_pairs("<b>a</b> <i>b</i> %s", "%s <i>B</i> <b>A</b>"),
            (Pairs{{"<g1>a</g1> <g2>b</g2> %s", "%s <g2>B</g2> <g1>A</g1>"},
                   {"<g1>a</g1> <g2>b</g2> <x3/>", "<x3/> <g2>B</g2> <g1>A</g1>"}}));
}

}  // namespace
}  // namespace regard::testing
