#include "tokenize/codec.h"

#include <gmock/gmock.h>

#include <set>

#include "data/hold_out.h"
#include "data/noise/made_up_names.h"
#include "data/noise/noise.h"
#include "data/tokenizers/tokenizer_learning.h"

namespace regard {
namespace {

using ::testing::ElementsAre;

std::unique_ptr<Tokenizer> learnt_from(const TokenizerPlan& plan, std::string_view line) {
  return learn_tokenizer(plan, [&](const LineVisitor& visit) { visit(line); }).tokenizer;
}

class Letters : public ::testing::Test {
 protected:
  std::unique_ptr<Tokenizer> source = load_tokenizer(TokenKind::character, "character\na\nb\nc\n");
  std::unique_ptr<Tokenizer> target = load_tokenizer(TokenKind::character, "character\nb\na\n");
  std::unique_ptr<Tokenizer> tags = load_tokenizer(TokenKind::word, "word\nPL\na\n");
  Codec codec{source.get(), target.get(), tags.get(), LetterCase::lower, true};
};

TEST_F(Letters, TagsFollowTheTextAndAreNeitherFoldedNorCopied) {
  const SourceTokens read = codec.read({"AB", "PL; a|DU"});
  EXPECT_THAT(read.tokens, ElementsAre(2, 3, 5 + 2, 5 + 3, 5 + kUnk));
  EXPECT_THAT(read.copies, ElementsAre(3, 2, kNoCopy, kNoCopy, kNoCopy));
  EXPECT_THAT(read.unseen, ElementsAre("DU"));
  EXPECT_THAT(codec.spell({"AB", "PL; a|DU"}, read), ElementsAre("a", "b", "PL", "a", "DU"));
  EXPECT_TRUE(codec.read({" ", "PL"}).tokens.empty());
}

TEST_F(Letters, ALongTextIsCutAndKeepsItsTags) {
  const SourceTokens read = codec.read({"abc", "PL"}, 2);
  EXPECT_TRUE(read.was_cut);
  EXPECT_THAT(codec.spell({"abc", "PL"}, read), ElementsAre("a", "b", "PL"));
}

TEST_F(Letters, WhatTheTargetLacksBecomesAnExtraInItsOwnCase) {
  const SourceTokens read = codec.read({"cЖaЖ\r"});
  EXPECT_THAT(read.copies, ElementsAre(4, 5, 3, 5, kNoCopy));
  EXPECT_THAT(read.unseen, ElementsAre("Ж", "\r"));
  const std::vector<Token> output = codec.read_target("Жbcz", read);
  EXPECT_THAT(output, ElementsAre(5, 2, 4, kUnk));
  EXPECT_EQ(codec.write(output, read), "Жbc<unk>");
}

TEST_F(Letters, HidingLeavesOnlyACopyToWriteAToken) {
  const SourceTokens read = codec.read({"abca"});
  const std::vector<Token> answer = codec.read_target("aac", read);
  Corpus varied;
  const Noise noise(codec, {.hiding = 0.5});
  std::set<std::vector<Token>> sources;
  for (int seed = 0; seed < 30; ++seed) {
    noise.vary({read.tokens, answer, 0, read.copies}, Random(seed), varied);
    const Example pair = varied[seed];
    sources.emplace(pair.source.begin(), pair.source.end());
    EXPECT_THAT(pair.target, ElementsAre(pair.copies[0], pair.copies[3], pair.copies[2]));
    EXPECT_EQ(pair.copies[0], pair.source[0] == kUnk ? 5 : 3);
  }
  EXPECT_EQ(sources, (std::set<std::vector<Token>>{{2, 3, 4, 2}, {1, 3, 4, 1}}));
}

class Pieces : public ::testing::Test {
 protected:
  static std::string sentences() {
    std::string text;
    for (const char* stem : {"walk", "talk", "stalk", "wall", "tall"}) {
      for (const char* ending : {" ", "s ", "ed ", "ing ", "er "})
        text += std::string(stem) + ending;
    }
    return text + text;
  }
  std::unique_ptr<Tokenizer> both = learnt_from({TokenKind::subword, 300}, sentences());
  Codec codec{.source = both.get(), .target = both.get(), .copies = true};
};

TEST_F(Pieces, UnseenCharactersAreCopiedWhole) {
  const SourceTokens read = codec.read({"walk 北京"});
  EXPECT_THAT(read.unseen, ElementsAre("北", "京"));
  EXPECT_EQ(std::ranges::count(read.tokens, kUnk), 2);
  EXPECT_EQ(codec.spell({"walk 北京"}, read).back(), "京");
  EXPECT_EQ(codec.read_target("walk 北京", read), read.copies);
  EXPECT_EQ(codec.write(read.copies, read), "walk 北京");
}

TEST_F(Pieces, SplittingKeepsTheTextAndCutsBothSidesAlike) {
  const SourceTokens read = codec.read({"walking taller stalks"});
  Corpus varied;
  const Noise noise(codec, {.splitting = 0.5});
  std::set<size_t> lengths;
  for (int seed = 0; seed < 20; ++seed) {
    noise.vary({read.tokens, read.tokens, 0, read.copies}, Random(seed), varied);
    const Example pair = varied[seed];
    EXPECT_EQ(both->decode(pair.source), "walking taller stalks");
    EXPECT_TRUE(std::ranges::equal(pair.source, pair.target));
    EXPECT_TRUE(std::ranges::equal(pair.source, pair.copies));
    lengths.insert(pair.source.size());
  }
  EXPECT_GT(lengths.size(), 1);
}

TEST_F(Pieces, AMadeUpNameReplacesASharedWordWhereverItStands) {
  both = learnt_from({TokenKind::subword, 300}, sentences() + "to at so to at so to at so");
  const MadeUpNames names(*both);
  const auto renamed = [&](const char* source, const char* target, int seed) {
    std::pair pair(both->encode(source), both->encode(target));
    names.rename(pair.first, pair.second, Random(seed));
    return std::pair(both->decode(pair.first), both->decode(pair.second));
  };
  std::set<std::string> seen;
  for (int seed = 0; seed < 20; ++seed) {
    const auto [source, target] = renamed("talker walls", "walls tall walls", seed);
    const std::string name = source.substr(source.find(' ') + 1);
    EXPECT_EQ(source, "talker " + name);
    EXPECT_EQ(target, (name + " tall ").append(name));
    seen.insert(name);
  }
  EXPECT_GT(seen.size(), 10);
  EXPECT_EQ(renamed("walls", "wall", 1).first, "walls");
}

TEST_F(Pieces, GrowingAddsANewScriptAndSplitsKnownTextAsBefore) {
  const auto grown = grow_tokenizer(*both, {TokenKind::subword}, [](const LineVisitor& visit) {
    for (const char* line : {"гулять walkwalk", "гулять walkwalk гулял", "гуляю"}) visit(line);
  });
  EXPECT_EQ(grown->encode("walkwalk talkers"), both->encode("walkwalk talkers"));
  const std::vector<Token> tokens = grown->encode("гулять");
  EXPECT_GE(std::ranges::max(tokens), both->size());
  EXPECT_TRUE(
      std::ranges::none_of(tokens, [&](Token token) { return grown->is_unk_or_byte(token); }));
  EXPECT_EQ(grown->decode(tokens), "гулять");
}

TEST(Decomposed, SpellsSyllablesThatItHasNeverSeen) {
  const auto hangul = learnt_from({TokenKind::decomposed}, "한그");
  EXPECT_EQ(hangul->size(), kSpecialTokens + 5);
  const auto loaded = load_tokenizer(TokenKind::decomposed, hangul->save());
  EXPECT_EQ(loaded->decode(loaded->encode("간흐")), "간흐");
}

TEST(HoldOut, SharesNoSourceAndIgnoresTheOrderOfRows) {
  const auto held_sources = [](bool backwards) {
    TextCorpus text;
    for (int row = 0; row < 90; ++row) {
      const int i = backwards ? 89 - row : row;
      text.push_back((i < 30   ? "word "
                      : i < 60 ? "WORD "
                               : " Word  ") +
                         std::to_string(i % 30),
                     "x");
    }
    EXPECT_EQ(count_sources(text), 30);
    const Split split = hold_out(text, 10);
    EXPECT_EQ(split.held_out.size(), 12);
    EXPECT_EQ(split.kept.size(), 78);
    EXPECT_EQ(count_overlap(text.select(split.kept), text.select(split.held_out)), 0);
    EXPECT_EQ(count_overlap(text, text.select(split.held_out)), 12);
    std::set<std::string> sources;
    for (const size_t i : split.held_out) sources.emplace(text.source(i));
    return sources;
  };
  EXPECT_EQ(held_sources(false), held_sources(true));
}

}  // namespace
}  // namespace regard
