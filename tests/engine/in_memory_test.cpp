// Training and evaluation with no files, and what every library has of the program's features.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include "engine/toy_model.h"
#include "support/refusal.h"

namespace regard {
namespace {

using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;

std::vector<TrainingPair> pairs_of(const ToyModel& toy) {
  std::vector<TrainingPair> pairs;
  for (const auto& [source, target] : toy.examples) {
    const size_t tab = source.find('\t');
    pairs.push_back({source.substr(0, tab), target});
    if (tab != std::string::npos) pairs.back().tags = source.substr(tab + 1);
  }
  return pairs;
}

TEST(TrainingInMemory, GivesTheBytesOfTheCommand) {
  for (const bool tagged : {false, true}) {
    const ToyModel toy({}, tagged);
    Listener silent;
    const TrainingResult result = train(ToyModel::settings(), silent, pairs_of(toy));
    EXPECT_TRUE(result.bytes == toy.bytes());
    EXPECT_EQ(result.path, "");
    EXPECT_EQ(result.steps, 20);
  }
}

// The tests of ranks run this one under mpirun too.
TEST(TrainingInMemory, RunsTwiceInOneProcess) {
  const std::vector<TrainingPair> pairs{{"ab", "AB"}, {"ba", "BA"}, {"a", "A"}, {"bb", "BB"}};
  Listener silent;
  const std::string first = train(ToyModel::settings(), silent, pairs).bytes;
  EXPECT_TRUE(train(ToyModel::settings(), silent, pairs).bytes == first);
  EXPECT_TRUE(Model::from_bytes(first).info().has_attention);
}

TEST(TrainingInMemory, AStoppedRunIsSavedWhereItSays) {
  struct StopAtFive final : Listener {
    void progress(const Progress& now) override { step = now.step; }
    bool stop_requested() override { return step == 5; }
    int64_t step = 0;
  } impatient;
  const ToyModel toy;
  std::string path;
  try {
    train(ToyModel::settings(), impatient, pairs_of(toy));
  } catch (const Stopped& stopped) {
    path = stopped.model;
  }
  ASSERT_THAT(path, EndsWith("model.regard"));
  Listener silent;
  EXPECT_EQ(
      train(ToyModel::settings().set("model", path).set("resume", "true"), silent, pairs_of(toy))
          .path,
      path);
  EXPECT_TRUE((std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str() ==
              toy.bytes());
  std::filesystem::remove_all(std::filesystem::path(path).parent_path());
}

TEST(TrainingInMemory, RefusesPairsByTheirIndex) {
  const auto refusal_of = [](const std::vector<TrainingPair>& pairs) {
    Listener silent;
    return testing::refusal([&] { train({}, silent, pairs); });
  };
  EXPECT_THAT(refusal_of({{"a", "b"}, {"a", "\xff"}}), HasSubstr("target at index 1 is not UTF-8"));
  EXPECT_THAT(refusal_of({{"a", "b"}, {"a", "b", "N"}}), HasSubstr("index 1 has tags"));
  EXPECT_THAT(refusal_of({}), HasSubstr("name the training pairs"));
}

TEST(EvaluationInMemory, ScoresLinesBesideFiles) {
  const testing::Scratch scratch;
  const TestTexts texts{
      .output = {"output", {{"a", "b", "c", "d"}}},
      .references = {{"first", {{"a", "x", "x", "x"}}}, {scratch.write("second", "y\nb\nc\ny\n")}}};
  Listener silent;
  const std::vector<MetricScore> scores = evaluate(texts, {{"metrics", "accuracy"}}, silent);
  ASSERT_EQ(scores.size(), 1U);
  EXPECT_EQ(scores[0].score, 75);
  EXPECT_THAT(scores[0].json, HasSubstr("nrefs:2"));
}

TEST(Library, TranslatesRunningTextAsTheCommandDoes) {
  const ToyModel toy;
  const Model model = Model::load(toy.path);
  const Result whole = model.translate("- Ab. Ca.\r\n\nCc.", {{"document", "true"}});
  const std::vector<Result> parts = model.translate({"Ab.", "Ca.", "Cc."});
  const auto text = [&](int i) { return parts[i].hypotheses[0].text; };
  EXPECT_EQ(whole.hypotheses[0].text, "- " + text(0) + " " + text(1) + "\r\n\n" + text(2));
  double sum = 0;
  for (const Result& part : parts) sum += part.hypotheses[0].log_probability;
  EXPECT_DOUBLE_EQ(whole.hypotheses[0].log_probability, sum);
  EXPECT_THROW(model.translate("a", {{"document", "true"}, {"n-best", "2"}}), InputError);
}

TEST(Library, LinksItsOutputByThePosteriorAsAlignDoes) {
  const ToyModel toy({{"max-steps", "80"}, {"architecture", "luong"}});
  const Model model = Model::load(toy.path);
  const Options letters{{"source-units", "char"}, {"target-units", "char"}};
  const Options asked = Options(letters).set("posterior", "true");
  const auto plain = model.translate(toy.sources, Options(letters).set("alignments", "true"));
  int changed = 0;
  for (size_t i = 0; const Result& result :
                     model.translate(toy.sources, Options(asked).set("alignments", "true"))) {
    const std::vector<SourceAndTarget> pair{{result.source, result.hypotheses[0].text}};
    EXPECT_EQ(result.hypotheses[0].alignment, model.align(pair, asked)[0].links);
    changed += result.hypotheses[0].alignment != plain[i++].hypotheses[0].alignment ? 1 : 0;
  }
  EXPECT_GT(changed, 0);
}

TEST(Library, WordsItsWarningsForEachFrontEnd) {
  const Model model = Model::load(ToyModel({}, true).path);
  const Options brief{{"max-input-length", "2"}, {"max-output-length", "50"}};
  EXPECT_THAT(
      model.translate("abc", brief).warnings,
      ElementsAre(EndsWith("the option \"max-input-length\" from 2"), EndsWith("after a tab")));
  const Wording own{[](std::string_view name) { return "<" + std::string(name) + ">"; },
                    "sing them"};
  EXPECT_THAT(model.with_wording(own).translate("abc", brief).warnings,
              ElementsAre(EndsWith("<max-input-length> from 2"), EndsWith("sing them")));
}

}  // namespace
}  // namespace regard
