#include "tables/reading.h"

namespace regard::testing {
namespace {

using ::testing::HasSubstr;

std::string variant(const std::string& language, const std::string& segment) {
  return "<tuv xml:lang='" + language + "'><seg>" + segment + "</seg></tuv>";
}

std::string memory_of_units(const Strings& units, const std::string& prologue = "") {
  std::string xml = prologue + "<tmx version='1.4'><header srclang='en-US'/><body>";
  for (const std::string& unit : units) xml += "<tu>" + unit + "</tu>";
  return xml + "</body></tmx>";
}

TEST(Tmx, HasAColumnForEachLanguageWhateverItsCaseOrRegion) {
  const std::string xml =
      memory_of_units({variant("de-DE", "a") + variant("EN-us", "b"), variant("en", "alone"),
                       variant("en-GB", "c") + variant("de", "d")});
  EXPECT_EQ(pairs_in(xml), (Strings{"b|a", "c|d"}));
  EXPECT_EQ(pairs_in(xml, {.source_language = "DE"}), (Strings{"a|b", "d|c"}));
  EXPECT_THAT(note_on(xml), HasSubstr("skipped 1 unit lacking a language"));
  EXPECT_THAT(refusal_of(xml, {.target_language = "fr"}), HasSubstr(R"(one of "en", "de")"));
}

TEST(Tmx, AsksWhichOfSeveralLanguagesAndKeepsRegionsThatShareAUnit) {
  const std::string xml =
      memory_of_units({variant("en", "a") + variant("pt-BR", "b") + variant("pt-PT", "c")});
  EXPECT_THAT(refusal_of(xml), HasSubstr("--target-language"));
  EXPECT_EQ(pairs_in(xml, {.target_language = "pt-PT"}), Strings{"a|c"});
  EXPECT_THAT(refusal_of(xml, {.target_language = "pt"}), HasSubstr("more than one"));
}

TEST(Tmx, KeepsTextAndInlineCodes) {
  const std::string marked = "<bpt i='1'>&lt;b></bpt>a<ept i='1'>&lt;/b></ept> <hi>b<ph/></hi>";
  EXPECT_EQ(
      pairs_in(memory_of_units({variant("en", marked) + variant("de", "&amp;\n<![CDATA[<]]>")})),
      Strings{"<b>a</b> b<x2/>|& <"});
}

TEST(Tmx, PartsWordsAtACodeThatEndsALineOrABlock) {
  const auto read = [](const std::string& segment) {
    return pairs_in(memory_of_units({variant("en", segment) + variant("de", "x")})).at(0);
  };
  EXPECT_EQ(read("Press<ph>&lt;br/&gt;</ph>the"), "Press the|x");
  EXPECT_EQ(read("Go.<ph/><ph/><hi>Now</hi> <ph/>or<ph/>."), "Go.<x1/><x2/>Now <x3/>or<x4/>.|x");
  EXPECT_EQ(read("one<ept>&lt;/li></ept><bpt>&lt;li></bpt>two"), "one <li>two|x");
  EXPECT_EQ(read("<bpt>&lt;b></bpt>S<ept>&lt;/b></ept>a<ph>&amp;</ph>ve"), "<b>S</b>ave|x");
  EXPECT_EQ(read("按<ph>&lt;br/></ph>键"), "按键|x");
}

TEST(Tmx, ObeysAStatedScriptOrRegion) {
  const auto memory_in = [](const Strings& tags) {
    Strings units;
    for (const std::string& tag : tags) units.push_back(variant("en", "a") + variant(tag, tag));
    return memory_of_units(units);
  };
  const std::string serbian = memory_in({"sr-Latn", "sr-Cyrl", "sr-Cyrl-RS"});
  EXPECT_EQ(pairs_in(serbian, {.target_language = "sr-Cyrl"}),
            (Strings{"a|sr-Cyrl", "a|sr-Cyrl-RS"}));
  EXPECT_EQ(pairs_in(serbian, {.source_language = "sr_Latn"}), Strings{"sr-Latn|a"});
  EXPECT_THAT(refusal_of(serbian), HasSubstr("--target-language"));
  EXPECT_THAT(refusal_of(memory_in({"sr-Latn"}), {.target_language = "sr-Cyrl"}),
              HasSubstr("no language"));
  EXPECT_EQ(pairs_in(memory_in({"zh-CN", "zh-TW"}), {.target_language = "zh-Hant"}),
            Strings{"a|zh-TW"});
  EXPECT_EQ(pairs_in(memory_in({"pt-PT", "pt-BR", "pt"}), {.target_language = "pt-BR"}),
            (Strings{"a|pt-BR", "a|pt"}));
  EXPECT_THAT(
      corpus_in(memory_in({"pt-PT"}), {.target_language = "pt-BR"}).messages().warnings.at(0),
      HasSubstr("pt-pt"));
}

TEST(Tmx, MayBeUtf16OrOneLongLine) {
  const std::string unit = variant("en", "a") + variant("de", "&#228;");
  std::string wide = "\xFF\xFE";
  for (const char c : memory_of_units({unit}, "<?xml version='1.0'?>")) wide += {c, '\0'};
  EXPECT_EQ(pairs_in(wide), Strings{"a|ä"});
  EXPECT_EQ(pairs_in(wide, {.text = {.encoding = "utf-16"}}), Strings{"a|ä"});
  EXPECT_EQ(corpus_in(memory_of_units(Strings(15'000, unit))).size(), 15'000);
}

TEST(Tmx, LoadsNoDtdAndNoEntity) {
  const Scratch scratch;
  const std::string prologue =
      "<!DOCTYPE tmx SYSTEM '" + scratch.write("dtd", "<!ENTITY d 'loaded'>") +
      "' [<!ENTITY e SYSTEM '" + scratch.write("outside", "loaded") + "'>]>";
  const TextCorpus text =
      corpus_in(memory_of_units({variant("en", "&d;") + variant("de", "&e;")}, prologue));
  EXPECT_EQ(listed(text), Strings{"&d;|&e;"});
  EXPECT_THAT(text.messages().warnings.at(0), HasSubstr("never loaded"));
}

TEST(Tmx, RefusesOtherOrBrokenXml) {
  EXPECT_THAT(refusal_of("<tmx>\n<body>\n</tmx>"), HasSubstr("line 3: the XML is broken"));
  EXPECT_THAT(refusal_of("<?xml version='1.0'?><xliff/>"), HasSubstr("<xliff>"));
  EXPECT_THAT(refusal_of(memory_of_units({variant("en", "\xE4") + variant("de", "a")})),
              HasSubstr("unit 1: the text is not valid utf-8"));
}

}  // namespace
}  // namespace regard::testing
