#include "engine/translator.h"

#include <gtest/gtest.h>

#include <set>

#include "backend/cpu/cpu.h"
#include "data/tokenizers/tokenizer_learning.h"
#include "support/networks.h"

namespace regard::testing {
namespace {

class Translating : public ::testing::Test {
 protected:
  // Both sides know the words a to d.
  ModelFile model_with(const std::string& flags) {
    const auto words = [] {
      return learn_tokenizer({TokenKind::word}, [](const LineVisitor& visit) { visit("a b c d"); })
          .tokenizer;
    };
    ModelFile model{.settings = tiny_settings(flags),
                    .text = {TokenKind::word, TokenKind::word},
                    .source = words(),
                    .target = words()};
    model.network = random_network(model.settings, model.vocabulary_sizes(), backend);
    return model;
  }

  std::vector<Hypothesis> translate(const ModelFile& model, const std::string& line,
                                    const std::string& flags) {
    Translator translator(backend, {&model}, read_settings<SearchSettings>(parse_flags(flags)));
    return translator(std::vector<Input>{{line}}).front().value.hypotheses;
  }

  Backend backend = make_cpu_backend({.threads = 1, .precision = Precision::fp32});
};

// A window of one position looks at word t in step t.
TEST_F(Translating, AnUnknownWordIsReplacedFromTheStepThatTheOffsetNames) {
  const ModelFile model = model_with("attention=local-m window=0 bidirectional=false");
  std::ranges::find(model.network->weights().all(), "output.bias", &Weight::name)
      ->value.set(0, kUnk, 50);
  const std::string flags = "replace-unknown=true max-output-length=3 alignment-offset=";
  EXPECT_EQ(translate(model, "w x y z", flags + "0").front().text, "w x y");
  EXPECT_EQ(translate(model, "w x y z", flags + "1").front().text, "x y z");
  EXPECT_EQ(translate(model, "w x y z", flags + "auto").front().text, "x y z");
}

TEST_F(Translating, AShortlistIsJoinedByWhatTheSourceCanCopy) {
  ModelFile model = model_with("copy=true");
  model.shortlist.common = {kEos};
  const auto one_word_outputs = [&](const std::string& flags) {
    std::set<std::string> texts;
    for (const Hypothesis& output :
         translate(model, "b new",
                   "beam-size=9 n-best=9 min-length-ratio=0.5 max-output-length=1 "
                   "allow-unknown=false " +
                       flags)) {
      texts.insert(output.text);
    }
    return texts;
  };
  EXPECT_EQ(one_word_outputs("shortlist=true"), (std::set<std::string>{"b", "new"}));
  EXPECT_EQ(one_word_outputs("shortlist=false"),
            (std::set<std::string>{"a", "b", "c", "d", "new"}));
}

}  // namespace
}  // namespace regard::testing
