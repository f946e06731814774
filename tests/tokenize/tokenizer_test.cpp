#include "tokenize/tokenizer.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sentencepiece_trainer.h>

#include <algorithm>
#include <array>

#include "base/random.h"
#include "base/unicode.h"
#include "data/tokenizers/tokenizer_learning.h"
#include "regard/error.h"
#include "support/scratch.h"

namespace regard {
namespace {

using namespace std::string_literals;
using ::testing::HasSubstr;
using Strings = std::vector<std::string>;
using Tokens = std::vector<Token>;

LearntTokenizer learn(const TokenizerPlan& plan, const Strings& lines) {
  return learn_tokenizer(plan, [&](const LineVisitor& visit) {
    for (const std::string& line : lines) visit(line);
  });
}

std::string refusal(const TokenizerPlan& plan, const Strings& lines) {
  try {
    learn(plan, lines);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

std::string round_trip(const Tokenizer& tokenizer, std::string_view text) {
  return tokenizer.decode(tokenizer.encode(text));
}

Strings pieces_of(const Tokenizer& tokenizer, const Tokens& tokens) {
  Strings pieces;
  for (const Token token : tokens) pieces.push_back(tokenizer.piece(token));
  return pieces;
}

Strings awkward_words() {
  return {"x </s> y <unk> z <s> <0x41>", R"(~ # null " \)", "pʰ lʷ x² ﬁ", "▁ a▁b ▁▁c▁ ▅ ⁇",
          "caf\u00E9 中文 😀 \uFFFD",     "nul\0byte \x1F"s};
}

Strings awkward_spaces() { return {"  a  b\t\tc ", "a\rb\u2028c\u00A0d\u2002e", "\ta"}; }

// Lines of made-up words, enough to fill a few hundred subwords.
Strings babble(int count) {
  const std::array syllables{"ka", "to", "mi", "ren", "su", "lo", "the", "ban", "e", "or"};
  Random random(1);
  Strings lines(count);
  for (std::string& line : lines) {
    for (int i = 0; i < 20; ++i) {
      if (i > 0 && random.below(3) == 0) line += ' ';
      line += syllables[random.below(syllables.size())];
    }
  }
  return lines;
}

class EveryKind : public ::testing::TestWithParam<TokenKind> {
 protected:
  static Strings text() {
    Strings lines = awkward_words();
    if (GetParam() == TokenKind::word) return lines;
    for (const std::string& line : awkward_spaces()) lines.push_back(line);
    return lines;
  }

  std::unique_ptr<Tokenizer> tokenizer_ = learn({GetParam()}, text()).tokenizer;
};

std::string kind_name(const ::testing::TestParamInfo<TokenKind>& test) {
  return std::array{"word", "character", "subword"}[static_cast<size_t>(test.param)];
}

INSTANTIATE_TEST_SUITE_P(Tokens, EveryKind,
                         ::testing::Values(TokenKind::word, TokenKind::character,
                                           TokenKind::subword),
                         kind_name);

TEST_P(EveryKind, TextIsDataThatSavesLoadsAndComesBack) {
  const auto loaded = load_tokenizer(GetParam(), tokenizer_->save());
  EXPECT_EQ(loaded->kind(), GetParam());
  EXPECT_EQ(loaded->save(), tokenizer_->save());
  for (const std::string& line : text()) {
    const Tokens tokens = loaded->encode(line);
    EXPECT_EQ(tokens, tokenizer_->encode(line));
    EXPECT_GE(std::ranges::min(tokens), kSpecialTokens) << line;
    EXPECT_EQ(loaded->decode(tokens), line);
    EXPECT_EQ(loaded->spell(line), pieces_of(*loaded, tokens));
    EXPECT_EQ(loaded->join(loaded->spell(line)), line);
  }
}

TEST_P(EveryKind, ComposedAndDecomposedAreTheSameText) {
  EXPECT_EQ(tokenizer_->encode("cafe\u0301"), tokenizer_->encode("caf\u00E9"));
  EXPECT_EQ(learn({GetParam()}, {"e\u0301"}).tokenizer->save(),
            learn({GetParam()}, {"\u00E9"}).tokenizer->save());
}

TEST_P(EveryKind, BlankTextHasNoTokens) {
  for (const char* blank : {"", " ", "\t\u3000"}) {
    EXPECT_EQ(tokenizer_->encode(blank), Tokens{});
    EXPECT_EQ(tokenizer_->spell(blank), Strings{});
    EXPECT_THAT(refusal({GetParam()}, {blank}), HasSubstr("--train"));
  }
  EXPECT_EQ(tokenizer_->decode({}), "");
}

TEST_P(EveryKind, MarksComeFirst) {
  EXPECT_EQ(pieces_of(*tokenizer_, {kEos, kUnk}), (Strings{"</s>", "<unk>"}));
  EXPECT_EQ(tokenizer_->decode(Tokens{kUnk, kEos}), "<unk>");
  EXPECT_THROW(tokenizer_->piece(tokenizer_->size()), Error);
}

TEST_P(EveryKind, AnyTokensDecodeToOneValidLine) {
  const Tokens banned = tokenizer_->banned_tokens();
  Random random(1);
  for (int trial = 0; trial < 300; ++trial) {
    Tokens tokens(12);
    for (Token& token : tokens) token = static_cast<Token>(random.below(tokenizer_->size()));
    const std::string line = tokenizer_->decode(tokens);
    EXPECT_TRUE(is_valid_utf8(line));
    EXPECT_EQ(line.find('\n'), std::string::npos);

    std::erase_if(tokens, [&](Token token) { return std::ranges::binary_search(banned, token); });
    EXPECT_EQ(tokenizer_->decode(tokens).find('\r'), std::string::npos);
  }
}

TEST_P(EveryKind, BadBytesAreRefused) {
  EXPECT_THROW(tokenizer_->encode("caf\xE9"), InputError);
  const std::string saved = tokenizer_->save();
  for (const std::string& bytes : {""s, "not a tokeniser\n"s, saved.substr(0, saved.size() - 1)}) {
    EXPECT_THROW(load_tokenizer(GetParam(), bytes), InputError);
  }
}

TEST(Vocabulary, RanksByCountThenBytes) {
  const Strings lines{"é z b, c", "c é z c a"};
  const auto saved = [&](int size, int min_count) {
    return learn({TokenKind::word, size, min_count}, lines).tokenizer->save();
  };
  EXPECT_EQ(saved(0, 1), "word\nc\nz\né\na\nb,\n");
  EXPECT_EQ(saved(0, 2), "word\nc\nz\né\n");
  EXPECT_EQ(saved(2, 1), "word\nc\nz\n");
  EXPECT_THAT(refusal({TokenKind::word, 0, 4}, lines), HasSubstr("--min-count"));
}

TEST(Vocabulary, SpellsUnknownsAsTheTextHasThem) {
  const auto words = learn({TokenKind::word}, {"a b"}).tokenizer;
  EXPECT_EQ(words->encode("a  </s>\tZoe"), (Tokens{2, kUnk, kUnk}));
  EXPECT_EQ(words->spell("a  </s>\tZoe"), (Strings{"a", "</s>", "Zoe"}));
  EXPECT_EQ(round_trip(*words, "a Zoe"), "a <unk>");
  EXPECT_EQ(words->banned_tokens(), Tokens{});

  const auto characters = learn({TokenKind::character}, {"a\rb\n"}).tokenizer;
  EXPECT_EQ(characters->spell("aß"), (Strings{"a", "ß"}));
  EXPECT_EQ(pieces_of(*characters, characters->banned_tokens()), Strings{"\r"});
}

TEST(Vocabulary, RefusesEntriesThatCannotHaveBeenLearnt) {
  for (const char* bytes : {"word\na\na\n", "word\na b\n", "word\n\n", "character\na\n"}) {
    EXPECT_THROW(load_tokenizer(TokenKind::word, bytes), InputError) << bytes;
  }
}

TEST(Subwords, FillTheSizeSilentlyAndRepeatably) {
  ::testing::internal::CaptureStderr();
  const LearntTokenizer learnt = learn({TokenKind::subword, 350}, babble(300));
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(learnt.tokenizer->size(), 350);
  EXPECT_EQ(learnt.notes, Strings{});
  EXPECT_EQ(learn({TokenKind::subword, 350}, babble(300)).tokenizer->save(),
            learnt.tokenizer->save());
}

TEST(Subwords, SpellTextThatTheyNeverSaw) {
  const auto subwords = learn({}, babble(20)).tokenizer;
  for (const Strings& lines : {awkward_words(), awkward_spaces()}) {
    for (const std::string& line : lines) EXPECT_EQ(round_trip(*subwords, line), line);
  }
  EXPECT_EQ(round_trip(*subwords, "a\u2000b"), "a\u2002b");  // as NFC has it, and not as U+2581
  EXPECT_EQ(pieces_of(*subwords, subwords->banned_tokens()),
            (Strings{"<unk>", "<0x0A>", "<0x0D>"}));
}

TEST(Subwords, ShrinkToFitLittleText) {
  for (const int size : {8000, 2'000'000'000}) {
    const LearntTokenizer learnt = learn({TokenKind::subword, size}, babble(20));
    EXPECT_LT(learnt.tokenizer->size(), 1000);
    EXPECT_THAT(learnt.notes.at(0), HasSubstr("too little text"));
  }
}

TEST(Subwords, GrowToFitALargeAlphabet) {
  std::string line;  // the first 640 Han characters, with no space
  for (int i = 0; i < 640; ++i) {
    line += {'\xE5', static_cast<char>(0x80 + i / 64), static_cast<char>(0x80 + i % 64)};
  }
  const LearntTokenizer learnt = learn({TokenKind::subword, 100}, {line, line});
  EXPECT_EQ(learnt.tokenizer->size(), kSpecialTokens + 256 + 641);
  EXPECT_THAT(learnt.notes.at(0), HasSubstr("--vocabulary-size"));
  EXPECT_EQ(round_trip(*learnt.tokenizer, line), line);
}

TEST(Subwords, LearnFromLinesThatSentencePieceWouldSkip) {
  std::string long_line;
  for (const std::string& line : babble(300)) long_line += line + ' ';
  for (const std::string& line : {long_line, "kato. kato, kato ▅"s}) {
    EXPECT_LE(learn({}, {line}).tokenizer->encode("kato").size(), 2);
  }
}

TEST(Subwords, SurviveDegenerateText) {
  for (const std::string& line : {"a"s, "▅"s, "▁"s, "\0"s, "<unk>"s, "</s>"s, "\t▅ "s, "\uFFFD"s,
                                  std::string(5000, 'a'), std::string(5000, ' ') + "a"}) {
    for (const int size : {1, 8000}) {
      EXPECT_EQ(round_trip(*learn({TokenKind::subword, size}, {line}).tokenizer, line), line);
    }
  }
}

class UsersModel : public ::testing::Test {
 protected:
  TokenizerPlan trained_with(const std::string& flags) const {
    std::string text;
    for (const std::string& line : babble(50)) text += line + '\n';
    std::string model;
    const std::string command =
        "--minloglevel=2 --vocab_size=40 --input=" + scratch_.write("text", text) + flags;
    EXPECT_TRUE(sentencepiece::SentencePieceTrainer::Train(command, nullptr, &model).ok());
    return {.existing_model = scratch_.write("user.model", model)};
  }

  testing::Scratch scratch_;
};

TEST_F(UsersModel, HasItsIdsMappedToOurMarks) {
  for (const char* flags : {"", " --model_type=bpe --eos_id=-1", " --add_dummy_prefix=false",
                            " --unk_id=5 --treat_whitespace_as_suffix=true"}) {
    SCOPED_TRACE(flags);
    const LearntTokenizer adopted = learn(trained_with(flags), babble(50));
    EXPECT_EQ(adopted.notes, Strings{});
    const auto subwords = load_tokenizer(TokenKind::subword, adopted.tokenizer->save());
    EXPECT_EQ(round_trip(*subwords, "kato mi"), "kato mi");
    EXPECT_EQ(round_trip(*subwords, "kato 中文 mi"), "kato <unk> mi");
    EXPECT_EQ(subwords->join(subwords->spell("ka </s> 中文")), "ka </s> 中文");
    EXPECT_EQ(subwords->spell("ka </s> 中文").size(), subwords->encode("ka </s> 中文").size());
    EXPECT_EQ(pieces_of(*subwords, subwords->banned_tokens()), Strings{"<s>"});
  }
}

TEST_F(UsersModel, DoesNotChangeTextSilently) {
  EXPECT_THAT(learn(trained_with(""), {"kato", "tʰe", ""}).notes.at(0),
              HasSubstr("user.model changes 1 of 3 training lines"));
}

TEST_F(UsersModel, MustBeAModel) {
  const auto refusal_of = [](const std::string& path) {
    return refusal({.existing_model = path}, {"a"});
  };
  EXPECT_THAT(refusal_of(scratch_.path("absent")), HasSubstr("absent: No such file"));
  EXPECT_THAT(refusal_of(scratch_.path("")), HasSubstr("directory"));
  EXPECT_THAT(refusal_of(scratch_.write("user.vocab", "<unk>\t0\n")),
              HasSubstr("user.vocab is not a SentencePiece model"));
}

}  // namespace
}  // namespace regard
