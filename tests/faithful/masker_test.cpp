#include <gmock/gmock.h>

#include "faithful/checks.h"
#include "faithful/learning.h"
#include "support/refusal.h"

namespace regard::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST(Masker, CaseSpacesAndInvisibleMarksAreNotRead) {
  const Masker masker = masker_of();
  for (const char* line :
       {"The woman's dog runs.", "THE WOMAN'S DOG RUNS.", "The Woman's Dog Runs.",
        " The\u00A0wo\u00ADman’s \t dog\u200B runs.\u200E"}) {
    EXPECT_EQ(masker.mask(line).text, "the woman's dog runs.") << line;
  }
  EXPECT_EQ(masker.mask("THE DOG").capitals, Capitals::all);
  EXPECT_EQ(masker.mask("The dog").capitals, Capitals::first);
  EXPECT_EQ(masker.mask("the dog").capitals, Capitals::none);
}

TEST(Masker, JoinersOfAScriptsSpellingStay) {
  EXPECT_EQ(without_invisibles("می\u200Cروم do\u200Cg"), "می\u200Cروم dog");
}

TEST(Masker, NamesAndUnknownWordsAreKept) {
  const Masker masker = masker_of();
  EXPECT_EQ(shown(masker.mask("Maria Baker sees a gnu.")), "⟦Maria Baker⟧ sees a ⟦gnu⟧.");
  EXPECT_EQ(shown(masker.mask("A dog sees Dr. Baker")), "a dog sees ⟦Dr. Baker⟧");
  for (const std::string name : {"Jo O'Neill", "Ludwig van Beethoven", "John F. Kennedy",
                                 "Li-Wei Ng", "Kim Jong-un", "Dr. J. R. Tolkien"})
    EXPECT_EQ(shown(masker.mask("A dog sees " + name)), "a dog sees ⟦" + name + "⟧");
  EXPECT_EQ(shown(masker.mask("The bakers")), "the bakers");
  EXPECT_EQ(shown(masker.mask("The bakers", {.is_strict = true})), "the ⟦bakers⟧");
}

TEST(Masker, NamesAreLeftToTheNetworkWhereThePairsTransliterateThem) {
  TextPairs pairs;
  for (int n = 0; n < 200; ++n)
    pairs.emplace_back(fmt::format("The dog sees K{:c}{:c}ra.", 'a' + n / 20, 'a' + n % 20),
                       "Der Hund sieht Кора.");
  EXPECT_EQ(shown(masker_of(pairs).mask("The dog sees Mira.")), "the dog sees Mira.");
  pairs.resize(20);
  EXPECT_EQ(shown(masker_of(pairs).mask("The dog sees Mira.")), "the dog sees ⟦Mira⟧.");
}

TEST(Masker, ARareWordGetsTheTranslationThatThePairsGaveIt) {
  const Masker masker = masker_of({{"A man sees the rooster.", "Ein Mann sieht den Hahn."}});
  EXPECT_EQ(shown(masker.mask("The rooster runs.")), "the ⟦Hahn⟧rooster| runs.");
}

TEST(Masker, ANumberKeepsItsUnitAndTakesTheTargetsMarks) {
  const Masker masker = masker_of({{"A dog runs 2,500.25", "Ein Hund rennt 2.500,25"}}, 3);
  EXPECT_EQ(shown(masker.mask("$1,000.5 runs 100m")), "⟦$1.000,5⟧ runs ⟦100m⟧");
  EXPECT_EQ(shown(masker.mask("A dog runs 10.1.2")), "a dog runs ⟦10.1.2⟧");
  EXPECT_EQ(shown(masker.mask("1.85 m runs -5°C")), "⟦1,85 m⟧ runs ⟦-5°C⟧");
  EXPECT_EQ(shown(masker.mask("A dog sees Python 3.10")), "a dog sees ⟦Python⟧ ⟦3.10⟧");
}

TEST(Masker, QuotationMarksAreTheTargetsAndRunsOfMarksStayWhole) {
  EXPECT_EQ(shown(masker_of().mask("A « dog » **runs**...")), "a ⟦„⟧dog⟦“⟧ ⟦**⟧runs⟦**⟧⟦...⟧");
}

TEST(Masker, AListKeepsItsOrder) {
  const MaskedText masked = masker_of().mask("7, 8 sees 9");
  EXPECT_EQ(masked.spans.at(1).after, 0);
  EXPECT_EQ(masked.spans.at(2).after, -1);
}

TEST(Masker, ANumberIsWrittenOutOnlyWhereThePairsDoThat) {
  const Masker masker = masker_of({{"A man sees 2 foxes.", "Ein Mann sieht zwei Füchse."}}, 10);
  EXPECT_EQ(shown(masker.mask("2 foxes")), "2 foxes");
  EXPECT_EQ(shown(masker.mask("3 foxes")), "⟦3⟧ foxes");
  EXPECT_EQ(shown(masker.mask("A dog sees 2.")), "a dog sees ⟦2⟧.");
}

TEST(Masker, AFewChangedPlaceholdersDoNotFreeThemAll) {
  EXPECT_EQ(shown(masker_of({{"A man #8", "Ein Mann Nummer 8"}}, 12).mask("%s sees #8")),
            "⟦%s⟧ sees ⟦#8⟧");
}

TEST(Masker, NoPartIsKeptOfAnEntityThatTargetsDrop) {
  const Masker masker = masker_of({{"A man &apos;s dog", "Der Hund eines Mannes"}}, 30);
  const MaskedText masked = masker.mask("A dog &apos;s gnu &lt;");
  EXPECT_EQ(shown(masked), "a dog &apos;s ⟦gnu⟧ ⟦&lt;⟧");
  EXPECT_EQ(masked.unknown_words, 1);
}

TEST(Masker, NoPartIsKeptOfAnEntityWhoseClassTargetsDrop) {
  const Masker masker =
      masker_of({{"A man &apos;s dog &apos;s &apos;s &quot;", "Der Hund eines Mannes &quot;"}}, 30);
  const MaskedText masked = masker.mask("A dog &quot; gnu");
  EXPECT_EQ(shown(masked), "a dog &quot; ⟦gnu⟧");
  EXPECT_EQ(masked.unknown_words, 1);
}

TEST(Masker, ATaskThatRewritesNumbersGetsThem) {
  TextPairs pairs;
  for (int number = 100; number < 200; ++number)
    pairs.emplace_back(fmt::format("A {}", number), "hundert");
  const MaskedText masked = masker_of(pairs).mask("4711");
  EXPECT_EQ(masked.text, "4711");
  EXPECT_TRUE(masked.has_text);
}

TEST(Masker, TrainingMasksOnlyWhatBothSidesHave) {
  const Masker masker = masker_of();
  const MaskedText source = masker.mask_shared("47 sees 48", "Etwas sieht 48");
  EXPECT_EQ(shown(source), "47 sees ⟦48⟧");
  EXPECT_EQ(shown(masker.mask_target("Etwas sieht 48", source)), "etwas sieht ⟦48⟧");
}

TEST(Masker, TextThatLooksLikeAStandInGetsOne) {
  const std::string text = StandIn{7, SpanKind::name}.text();
  EXPECT_EQ(masker_of().mask(text, {.protects = false}).spans.at(0).given, text);
}

TEST(Glossary, LongerTermsBeatShorterOnesAndAcronymsNeedTheirCase) {
  Glossary glossary;
  glossary.add("dog", "Köter");
  glossary.add("the dog runs", "Hundelauf");
  glossary.add("I SAY", "ISY");
  EXPECT_EQ(shown(masker_of().mask("I say the dog  runs, a Dog",
                                   {.shows_terms = false, .glossary = &glossary})),
            "I say ⟦Hundelauf⟧, a ⟦Köter⟧");
}

TEST(Conventions, DamagedOnesAreRefused) {
  const std::string whole = masker_of().conventions().save();
  for (const std::string& bytes :
       {std::string(), whole.substr(1), whole.substr(0, 50), whole + "\xFF"})
    EXPECT_THAT(refusal([&] { Conventions::load(bytes); }), HasSubstr("damaged"));
}

std::vector<std::string> checks_of(std::string_view source, std::string_view output) {
  static const Masker masker = masker_of();
  const MaskedText masked = masker.mask(source);
  return check_sentence(masker, source, &masked, output).checks.codes();
}

TEST(Checks, EachIsAPlainFact) {
  EXPECT_THAT(checks_of("Jo sees 47 %s.", "Jo sieht 47 %s."), IsEmpty());
  EXPECT_THAT(checks_of("A man sees 47.", "Ein Mann sieht 4."), ElementsAre("lost"));
  EXPECT_THAT(checks_of("A man sees -5.", "Ein Mann sieht 5."), ElementsAre("lost"));
  EXPECT_THAT(checks_of("A man sees 3.10.", "Ein Mann sieht 310."), ElementsAre("lost"));
  EXPECT_THAT(checks_of("A man sees %s.", "Ein %s sieht %s."), ElementsAre("added"));
  EXPECT_THAT(checks_of("The dog runs.", "Der Hund Hund rennt."), ElementsAre("repeat"));
  EXPECT_THAT(checks_of("A man sees the dog, quickly a woman jumps.",
                        "Ein Mann sieht den Hund, ein Mann sieht den Hund."),
              ElementsAre("repeat"));
  EXPECT_THAT(checks_of("The dog dog runs.", "Der Hund Hund rennt."), IsEmpty());
  EXPECT_THAT(checks_of("A man sees the dog, a woman sees the man.", "Ein"), ElementsAre("short"));
  EXPECT_THAT(checks_of("%s runs.", "%s."), ElementsAre("short"));
  EXPECT_THAT(checks_of("dog", "Ein Mann sieht den Hund der Frau."), ElementsAre("long"));
  EXPECT_THAT(checks_of("gnu yak runs", "gnu yak rennt"), ElementsAre("unknown"));
  EXPECT_THAT(checks_of("The dog runs.", "Der Zümen rennt."), ElementsAre("invented"));
}

}  // namespace
}  // namespace regard::testing
