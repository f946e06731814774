#include "train/trainer.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>

#include "data/tokenizers/tokenizer_learning.h"
#include "engine/session.h"
#include "io/output_file.h"
#include "regard/error.h"
#include "support/devices.h"
#include "support/networks.h"
#include "support/scratch.h"
#include "tensor/transfer.h"

namespace regard::testing {
namespace {

// Each source word has one translation, and the order is kept.
TextCorpus word_for_word(int pairs, uint64_t seed) {
  TextCorpus text;
  Random random(seed);
  for (int i = 0; i < pairs; ++i) {
    std::string source;
    std::string target;
    for (auto words = 2 + random.below(3); words > 0; --words) {
      const auto letter = static_cast<char>(random.below(6));
      source += {static_cast<char>('a' + letter), ' '};
      target += {static_cast<char>('A' + letter), ' '};
    }
    target.pop_back();
    text.push_back(source, target);
  }
  return text;
}

struct StopAt : Listener {
  void progress(const Progress& now) override { reached = now.step == step; }
  bool stop_requested() override { return reached; }
  int step = 0;
  bool reached = false;
};

class Training : public OnDevice {
 protected:
  void SetUp() override {
    OnDevice::SetUp();
    if (!IsSkipped()) backend = tuned(1, Precision::automatic);
  }

  ModelFile new_model() const {
    const auto learn = [&](auto side) {
      return learn_tokenizer({TokenKind::word},
                             [&](const LineVisitor& visit) {
                               for (size_t i = 0; i < text.size(); ++i) visit((text.*side)(i));
                             })
          .tokenizer;
    };
    ModelFile model{
        .settings = tiny_settings("embedding-size=8 hidden-size=16 dropout=0.1 " + flags),
        .text = {TokenKind::word, TokenKind::word},
        .source = learn(&TextCorpus::source),
        .target = learn(&TextCorpus::target),
        .search = {.beam_size = 2}};
    model.network = make_network(model.settings, model.vocabulary_sizes());
    model.network->weights().allocate_values(DType::f32);
    initialize(model.network->weights(), Initialization::glorot, Random(1));
    return model;
  }

  // Resumes if `name` has a checkpoint.
  void train(const std::string& name, int steps, int stop_at = 0) {
    const RunFiles files{.model = scratch.path(name), .keep_checkpoints = keep_checkpoints};
    std::optional<SafetensorsFile> checkpoint;
    if (std::filesystem::exists(files.checkpoint())) checkpoint.emplace(files.checkpoint());
    ModelFile model = checkpoint ? read_model(*checkpoint) : new_model();
    const Corpus corpus = encode_corpus(text, model.codec(), 0).corpus;
    StopAt listener;
    listener.step = stop_at;
    Trainer trainer(backend, model, corpus, &valid,
                    {hyper, {.epochs = 0, .max_steps = steps, .patience = 0}, files}, listener);
    if (checkpoint) trainer.resume_from(*checkpoint);
    trainer.run();
  }

  Scratch scratch;
  Backend backend;
  TextCorpus text = word_for_word(200, 1);
  TextCorpus valid = word_for_word(20, 2);
  std::string flags;
  int keep_checkpoints = 1;
  Hyperparameters hyper{
      .batch_size = 16, .learning_rate = 0.02, .valid_metric = ValidationMetric::accuracy};
};

INSTANTIATE_TEST_SUITE_P(, Training, ::testing::ValuesIn(devices()), DeviceName());

TEST_P(Training, AStoppedRunResumesToTheSameFiles) {
  for (const auto kind :
       {OptimizerKind::adam, OptimizerKind::sgd, OptimizerKind::adadelta, OptimizerKind::soap}) {
    hyper.optimizer = kind;
    const std::string name = std::to_string(static_cast<int>(kind));
    train("whole" + name, 40);
    EXPECT_THROW(train("parts" + name, 40, 17), Error);
    EXPECT_NE(scratch.read("parts" + name), scratch.read("whole" + name));
    train("parts" + name, 40);
    EXPECT_TRUE(scratch.read("parts" + name) == scratch.read("whole" + name));
  }
}

// Adam's first step moves each weight by its rate, whatever the gradient's size.
TEST_P(Training, BalanceGivesEachKindOfWeightItsOwnRate) {
  flags = "tie-embeddings=true";
  hyper.balance = true;
  hyper.learning_rate = 0.001;
  train("one", 1);
  const ModelFile before = new_model(), after = read_model(SafetensorsFile(scratch.path("one")));
  const std::map<std::string, double> factors{{"encoder.embedding.weight", 10},
                                              {"decoder.embedding.weight", 3},
                                              {"decoder.0.input.weight", 8},
                                              {"attention.key.weight", 0.25}};
  for (size_t w = 0; const Weight& weight : before.network->weights().all()) {
    const std::vector<double> from = download<double>(weight.value),
                              to = download<double>(after.network->weights().all()[w++].value);
    double longest = 0;
    for (size_t i = 0; i < from.size(); ++i) longest = std::max(longest, std::abs(to[i] - from[i]));
    const double factor = factors.contains(weight.name) ? factors.at(weight.name) : 1;
    EXPECT_NEAR(longest / hyper.learning_rate, factor, 0.02 * factor) << weight.name;
  }
}

TEST_P(Training, TheValidationThatEndsARunLeavesNoMarkOnALongerOne) {
  hyper.valid_metric = ValidationMetric::loss;
  hyper.valid_every = 10;
  train("parts", 17);
  const auto kept_step = [&](const std::string& name) {
    return SafetensorsFile(scratch.path(name)).metadata().at("outcome.steps");
  };
  EXPECT_EQ(kept_step("parts"), "17");
  hyper.learning_rate = 10;  // so that nothing later is better than step 10
  train("parts", 20);
  EXPECT_EQ(kept_step("parts"), "10");

  hyper.learning_rate = 0.02;
  train("ten", 10);
  EXPECT_TRUE(scratch.read("parts") == scratch.read("ten"));
}

TEST_P(Training, ARunKilledBeforeItsModelWasWrittenWritesItOnResuming) {
  train("model", 5);
  const std::string whole = scratch.read("model");
  std::filesystem::remove(scratch.path("model"));
  train("model", 5);
  EXPECT_TRUE(scratch.read("model") == whole);
}

TEST_P(Training, TheModelIsNeverNewerThanItsCheckpoint) {
  hyper.keep = Keep::last;
  train("model", 2);
  const std::string model = scratch.read("model");
  const OutputFile in_the_way(scratch.path("model.checkpoint"));
  EXPECT_THROW(train("model", 4), Error);
  EXPECT_TRUE(scratch.read("model") == model);
}

TEST_P(Training, KeepsTheLatestCheckpoints) {
  keep_checkpoints = 2;
  hyper.valid_every = 4;
  train("model", 12);
  for (const int step : {4, 8, 12}) {
    const std::string numbered = scratch.path("model.checkpoint-" + std::to_string(step));
    EXPECT_EQ(std::filesystem::exists(numbered), step > 4) << step;
  }
}

TEST_P(Training, EachUpdateHasDropoutMasksOfItsOwn) {
  const ModelFile model = new_model();
  model.network->weights().allocate_gradients();
  model.network->weights().pack(backend);
  const Corpus corpus = encode_corpus(valid, model.codec(), 0).corpus;
  const TrainingPlan plan{hyper};
  const auto losses_at = [&](int step) {
    RunState state{.step = step};
    Learner learner(backend, model, plan, state, 1);
    return std::move(learner.learn(corpus.examples()).losses.front()).values();
  };
  EXPECT_EQ(losses_at(1), losses_at(1));
  EXPECT_NE(losses_at(1), losses_at(2));
}

TEST_P(Training, RefusesToResumeOnOtherPairs) {
  train("model", 2);
  text = word_for_word(200, 3);
  EXPECT_THROW(train("model", 4), InputError);
}

TEST_P(Training, DivergenceLeavesTheLastFilesAsTheyWere) {
  train("model", 3);
  const std::string model = scratch.read("model");
  const std::string checkpoint = scratch.read("model.checkpoint");
  hyper.learning_rate = 1e30;
  EXPECT_THROW(train("model", 4), Error);
  EXPECT_TRUE(scratch.read("model") == model);
  EXPECT_TRUE(scratch.read("model.checkpoint") == checkpoint);
}

TEST_P(Training, LearnsATaskAndItsDictionary) {
  flags = "attention=local-m window=0";  // so that the alignment is known
  hyper.schedule = Schedule::linear;
  train("model", 300);
  const ModelFile model = load_model(SafetensorsFile(scratch.path("model")), backend);
  const Session session(model, backend);
  const auto translations = session.translate(std::vector<Input>{{"f a c"}, {" "}, {"b e"}}, {});
  EXPECT_EQ(translations[0].value.hypotheses[0].text, "F A C");
  EXPECT_EQ(translations[1].value.hypotheses[0].text, "");
  EXPECT_EQ(translations[2].value.hypotheses[0].text, "B E");

  std::vector<InputPair> pairs(valid.size());
  for (size_t i = 0; i < pairs.size(); ++i) pairs[i] = {valid.input(i), valid.target(i)};
  EXPECT_EQ(session.derive_dictionary(pairs, AlignmentOffset::predicting_step).text(false),
            "a\tA\t1\nb\tB\t1\nc\tC\t1\nd\tD\t1\ne\tE\t1\nf\tF\t1\n");
}

}  // namespace
}  // namespace regard::testing
