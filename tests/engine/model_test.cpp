#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <future>

#include "engine/toy_model.h"
#include "support/refusal.h"

namespace regard {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using testing::refusal;

const Options kEverything{{"n-best", "3"}, {"attention-weights", "true"}, {"alignments", "true"}};

TEST(Model, TranslatesAsTheCommandDoes) {
  for (const char* attention : {"global", "local-p"}) {
    const ToyModel toy({{"attention", attention}}, true);
    std::vector<std::string> lines = toy.sources;
    lines.insert(lines.begin() + 2, {"", "abz\tREV", "abc"});
    const Model model = Model::load(toy.path);
    EXPECT_TRUE(model.info().reads_tags);
    for (const Options& options : {Options(), kEverything, Options{{"beam-size", "1"}}}) {
      EXPECT_EQ(as_jsonl(model.translate(lines, options)), toy.translated(lines, options));
    }
  }
}

TEST(Model, SourcesInBracesAreAList) {
  const ToyModel toy;
  EXPECT_EQ(as_jsonl(Model::load(toy.path).translate({"abc", "ba"})),
            toy.translated({"abc", "ba"}, {}));
}

TEST(Model, ScoresAndAlignsAsTheCommandsDo) {
  const ToyModel toy;
  const Model model = Model::load(toy.path);
  Options files{{"model", toy.path}, {"input", toy.pairs}, {"header", "no"}};
  std::string scores;
  for (const PairScore& score : model.score(toy.examples, {{"length-penalty", "1"}})) {
    scores += fmt::format("{:.6f}\n", score.value.value());
  }
  EXPECT_EQ(scores, output_of("score", Options(files).set("length-penalty", "1")));

  const Options letters{{"source-units", "char"}, {"target-units", "char"}};
  files.override_with(letters).set("format", "jsonl");
  EXPECT_EQ(as_jsonl(model.align(toy.examples, letters)), output_of("align", files));
  EXPECT_EQ(as_jsonl(model.align(toy.examples, letters, &model)),
            output_of("align", files.set("reverse-model", toy.path)));
}

TEST(Model, AnEnsembleTranslatesAsTheCommandDoes) {
  const ToyModel first, second(Options{{"seed", "2"}});
  const Model both =
      Model::ensemble(std::vector{Model::load(first.path), Model::load(second.path)});
  EXPECT_EQ(as_jsonl(both.translate(first.sources)),
            second.translated(first.sources, {{"model", first.path}}));
  EXPECT_THAT(refusal([&] { both.score(first.examples); }), HasSubstr("an ensemble cannot score"));

  const ToyModel words(Options{{"tokens", "word"}});
  EXPECT_THAT(refusal([&] {
                Model::ensemble(std::vector{both, Model::load(words.path)});
              }),
              HasSubstr("another target vocabulary"));
}

TEST(Model, LoadsFromMemoryAtAnyAddress) {
  const ToyModel toy;
  const std::string expected = as_jsonl(Model::load(toy.path).translate(toy.sources));
  for (const size_t shift : {0, 1}) {
    std::string buffer = std::string(shift, ' ') + toy.bytes();
    const Model model = Model::from_bytes(std::string_view(buffer).substr(shift));
    buffer.assign(buffer.size(), '\0');
    EXPECT_EQ(as_jsonl(model.translate(toy.sources)), expected);
  }
  EXPECT_THAT(refusal([&] { Model::from_bytes(toy.bytes().substr(0, 900), {}, "mine"); }),
              HasSubstr("mine was cut short"));
}

TEST(Model, ServesManyThreadsAtOnce) {
  const ToyModel toy;
  const Model model = Model::load(toy.path, {{"threads", "2"}});
  const auto work = [&](int kind) {
    if (kind == 2) return as_jsonl(model.align(toy.examples));
    return as_jsonl(model.translate(toy.sources, kind == 0 ? Options() : kEverything));
  };
  const std::array expected{work(0), work(1), work(2)};
  std::array<std::future<void>, 8> callers;
  for (int first = 0; std::future<void> & caller : callers) {
    caller = std::async(std::launch::async, [&, start = first++] {
      for (int i = start; i < start + 3; ++i) EXPECT_EQ(work(i % 3), expected[i % 3]);
    });
  }
}

TEST(Model, StartsNoThreadIfGivenOne) {
  const auto threads = [] {
    const std::filesystem::directory_iterator tasks("/proc/self/task");
    return std::distance(begin(tasks), end(tasks));
  };
  if (!std::filesystem::exists("/proc/self/task")) GTEST_SKIP() << "This needs Linux's /proc";
  const ToyModel toy;
  const auto before = threads();
  Model::load(toy.path, {{"threads", "1"}}).translate(toy.sources);
  EXPECT_EQ(threads(), before);
}

TEST(Model, WarnsOfEachLineByItself) {
  const ToyModel toy({}, true);
  const Model model = Model::load(toy.path);
  const auto warnings = [&](const std::string& line) {
    return model.translate(line, {{"max-input-length", "4"}}).warnings;
  };
  EXPECT_THAT(warnings("abc\tREV"), IsEmpty());
  EXPECT_THAT(warnings("abc"), ElementsAre(HasSubstr("feature tags")));
  EXPECT_THAT(warnings("abz\tREV"), ElementsAre(HasSubstr("'z' never occurred")));
  EXPECT_THAT(warnings("abcab\tREV"), ElementsAre(HasSubstr("only its start")));

  const PairScore blank = model.score(std::vector<SourceAndTarget>{{"", "A"}}).front();
  EXPECT_FALSE(blank.value);
  EXPECT_THAT(blank.warnings, ElementsAre(HasSubstr("source is empty")));
}

TEST(Model, RefusesWrongCallsAndGoesOn) {
  const ToyModel toy;
  const Model model = Model::load(toy.path);
  const std::string right = to_json(model.translate("abc"));
  EXPECT_THAT(refusal([&] { model.translate("a", {{"beam", "2"}}); }), HasSubstr("beam-size"));
  EXPECT_THAT(refusal([&] { model.translate("a", {{"n-best", "9"}}); }), HasSubstr("beam"));
  EXPECT_THAT(refusal([&] { model.translate("\xff"); }), HasSubstr("index 0 is not UTF-8"));
  EXPECT_THAT(refusal([&] { model.translate(std::string(2 << 20, 'a')); }), HasSubstr("1 MiB"));
  EXPECT_THAT(refusal([&] { model.caption({}); }), HasSubstr("reads text"));
  EXPECT_THAT(refusal([&] { Model::load(toy.path, {{"thread", "1"}}); }), HasSubstr("threads"));
  EXPECT_EQ(to_json(model.translate("abc")), right);
}

TEST(Model, AResultOutlivesItAndCanBeDrawn) {
  const ToyModel toy;
  const Result drawn = Model::load(toy.path).translate("abc", kEverything);
  EXPECT_THAT(to_svg(drawn), HasSubstr("<svg"));
  EXPECT_EQ(to_svg(Model::load(toy.path).translate("abc")), "");
}

}  // namespace
}  // namespace regard
