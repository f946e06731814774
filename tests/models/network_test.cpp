// What must hold for every kind of network.
#include "backend/cpu/cpu.h"
#include "backend/cpu/matmul/low_precision.h"
#include "backend/reference/reference.h"
#include "models/teacher_forcing.h"
#include "support/devices.h"
#include "support/losses.h"
#include "support/networks.h"
#include "support/slopes.h"
#include "tokenize/codec.h"
#include "train/objectives/attention_losses.h"

namespace regard::testing {
namespace {

// Sources and targets are in different orders of length, and one target is empty.
const std::vector<Token> kSources[] = {{2, 3}, {4, 2, 1, 3, 4, 4}, {3}};
const std::vector<Token> kTargets[] = {{3, 1, 2, 2}, {4, 3}, {}};
const std::vector<Token> kCopies[] = {{2, 5}, {4, 5, kNoCopy, 3, 4, 6}, {3}};
const std::vector<Example> kBatch = {{kSources[1], kTargets[1], 10, kCopies[1]},
                                     {kSources[2], kTargets[2], 11, kCopies[2]},
                                     {kSources[0], kTargets[0], 12, kCopies[0]}};
constexpr CrossEntropy kLoss{.smoothing = 0.1, .gradient_scale = 1};

struct Trainee {
  Trainee(const std::string& flags, Backend chosen, int outputs = 5)
      : backend(std::move(chosen)),
        network(random_network(tiny_settings(flags), {5, outputs}, backend)) {}

  // With dropout, and the same masks each time.
  TeacherForcing forward(std::span<const Example> examples, CrossEntropy how = kLoss) {
    cx.begin_training(Random(7));
    return {cx, *network, examples, how, sampled ? &*sampled : nullptr};
  }
  TeacherForcing train(std::span<const Example> examples) {
    TeacherForcing pass = forward(examples);
    cx.backward();
    return pass;
  }
  Tensor gradients() const { return network->weights().gradients(); }

  Backend backend;
  std::unique_ptr<Network> network;
  Context cx{backend};
  std::optional<SampledSoftmax> sampled;
};

Backend tuned(int threads = 1, Precision precision = Precision::fp32) {
  return make_cpu_backend({threads, precision});
}

// A new back end shares its first loop among its threads, however few cores they have.
class FreshGroups final : public RowGroups {
 public:
  FreshGroups(int threads, Precision precision)
      : threads_(threads), precision_(precision), backend_(tuned(threads, precision)) {}

  bool suit(int rows) const override { return backend_.groups->suit(rows); }
  Backend& begin() override { return (backend_ = tuned(threads_, precision_)).groups->begin(); }
  void run() override { backend_.groups->run(); }

 private:
  int threads_;
  Precision precision_;
  Backend backend_;
};

// Wide enough for whole vectors and panels, with remainders.
std::string wide(const std::string& kind) {
  return "hidden-size=18 embedding-size=9 state-dropout=0.1 " + kind;
}

class EveryNetwork : public ::testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(, EveryNetwork, ::testing::ValuesIn(network_kinds()), KindName());

TEST_P(EveryNetwork, EveryWeightHasATrueGradientThatIsNotZero) {
  Trainee model(GetParam() + " dropout=0.2 state-dropout=0.1", make_reference_backend(DType::f64));
  // A transducer's smoothing holds the pointer's visits fixed. The oracle checks that.
  const double smoothing = tiny_settings(GetParam()).is_transducer() ? 0 : kLoss.smoothing;
  model.forward(kBatch, {smoothing, 1});
  model.cx.backward();
  const auto loss = [&] { return testing::smoothed_loss(model.forward(kBatch, {smoothing})); };
  for (const Weight& weight : model.network->weights().all()) {
    if (weight.name == "foresight.weight") continue;  // no output depends on it
    for (const uint64_t seed : {1, 2}) {
      EXPECT_TRUE(has_true_slope(weight, Random(seed), loss)) << weight.name;
    }
  }
}

TEST_P(EveryNetwork, GuidedAttentionHasATrueGradient) {
  if (!tiny_settings(GetParam()).attends()) GTEST_SKIP() << "it has no attention";
  if (tiny_settings(GetParam()).foresight) GTEST_SKIP() << "it has a test of its own";
  if (tiny_settings(GetParam()).is_transducer()) GTEST_SKIP() << "its pointer takes no guide";
  Trainee model(GetParam(), make_reference_backend(DType::f64));
  const std::vector<int32_t> links{1, 0, 4, 0, 5, 1};
  std::vector<Example> batch = kBatch;
  batch[0].links = links;
  add_guided_alignment(model.cx, model.forward(batch, {}), batch, 1, 3);
  model.cx.backward();
  const auto loss = [&] {
    const std::vector<AttentionRow> rows = model.forward(batch, {}).attention(0);
    const auto log_weight = [](const AttentionRow& row, int position) {
      const int i = position - row.start;
      return i >= 0 && i < std::ssize(row.weights) ? std::log(row.weights[i]) : 0;
    };
    return -3 * ((log_weight(rows[1], 1) + log_weight(rows[1], 4)) / 2 + log_weight(rows[2], 5));
  };
  const Weight& embeddings = model.network->weights().all().front();
  EXPECT_TRUE(has_true_slope(embeddings, Random(1), loss)) << embeddings.name;
}

TEST_P(EveryNetwork, SentenceGivesTheSameBitsAloneAsInABatch) {
  Trainee together(wide(GetParam()), tuned(3));
  Trainee apart(wide(GetParam()), tuned(1));
  const TeacherForcing batch = together.train(kBatch);
  for (int i = 0; i < std::ssize(kBatch); ++i) {
    const TeacherForcing alone = apart.train({&kBatch[i], 1});
    EXPECT_EQ(alone.log_probabilities()[0], batch.log_probabilities()[i]);
    const std::vector<AttentionRow> expected = alone.attention(0);
    const std::vector<AttentionRow> actual = batch.attention(i);
    ASSERT_EQ(actual.size(), tiny_settings(GetParam()).attends() ? kBatch[i].target.size() + 1 : 0);
    for (size_t t = 0; t < actual.size(); ++t) {
      EXPECT_EQ(actual[t].start, expected[t].start);
      EXPECT_EQ(actual[t].weights, expected[t].weights);
    }
  }
  // Gradients are summed in another order.
  EXPECT_TRUE(near(together.gradients(), apart.gradients(), 1e-4));
}

// The 50 rows make three groups, so 3 threads have one each, 7 share them unevenly, and of 16 some
// get no work.
TEST_P(EveryNetwork, GroupsOfThreadsGiveTheGradientsOfOneToTheBit) {
  std::vector<Example> batch;
  for (size_t i = 0; i < 50; ++i) {
    Example& example = batch.emplace_back(kBatch[i % 3]);
    example.target = std::span(kTargets[0]).first(i % 5);
    example.id = i;
  }
  const std::string flags = wide(GetParam()) + " hidden-size=40";
  for (const auto& [threads, precision] :
       {std::pair(3, Precision::fp32), {7, Precision::fp32}, {16, Precision::automatic}}) {
    Trainee alone(flags, tuned(1, precision)), shared(flags, tuned(threads, precision));
    if (!shared.backend.groups) continue;  // AMX
    shared.backend.groups = std::make_unique<FreshGroups>(threads, precision);
    EXPECT_EQ(shared.train(batch).log_probabilities(), alone.train(batch).log_probabilities());
    EXPECT_EQ(download<float>(shared.gradients()), download<float>(alone.gradients()));
  }
}

class NetworksOnDevice : public OnDevice {};

INSTANTIATE_TEST_SUITE_P(, NetworksOnDevice, ::testing::ValuesIn(devices()), DeviceName());

TEST_P(NetworksOnDevice, MatchTheReference) {
  for (const std::string& kind : network_kinds()) {
    SCOPED_TRACE(kind);
    Trainee actual(wide(kind), tuned());
    Trainee expected(wide(kind), make_reference_backend(DType::f64));
    EXPECT_NEAR(testing::smoothed_loss(actual.train(kBatch)),
                testing::smoothed_loss(expected.train(kBatch)), 1e-4);
    EXPECT_TRUE(near(actual.gradients(), expected.gradients(), 2e-4));
  }
}

TEST_P(NetworksOnDevice, ForesightLearnsLinksAndSpreadsATokenWithNone) {
  Trainee actual("foresight=true", tuned());
  Trainee expected("foresight=true", make_reference_backend(DType::f64));
  const std::vector<int32_t> links{1, 0, 4, 0};
  std::vector<Example> batch = kBatch;
  batch[0].links = links;
  for (Trainee* model : {&actual, &expected}) {
    add_guided_alignment(model->cx, model->forward(batch, {}), batch, 0, 3);
    model->cx.backward();
  }
  EXPECT_TRUE(near(actual.gradients(), expected.gradients(), 2e-4));
  const auto loss = [&] {
    const std::vector<AttentionRow> rows = expected.forward(batch, {}).attention(0);
    double sum = (std::log(rows[0].weights[1]) + std::log(rows[0].weights[4])) / 2;
    for (const double weight : rows[1].weights) sum += std::log(weight) / 6;
    return -3 * 3 * sum;  // foresight has three times the weight
  };
  const auto& weights = expected.network->weights().all();
  const auto own = std::ranges::find(weights, "foresight.weight", &Weight::name);
  EXPECT_TRUE(has_true_slope(*own, Random(1), loss));
}

TEST_P(NetworksOnDevice, HaveTrueGradientsUnderASampledSoftmax) {
  constexpr int kOutputs = 40;
  for (const char* kind : {"", "bias=false", "tie-embeddings=true copy=true"}) {
    SCOPED_TRACE(kind);
    Trainee actual(kind, tuned(), kOutputs);
    Trainee expected(kind, make_reference_backend(DType::f64), kOutputs);
    for (Trainee* model : {&actual, &expected}) {
      model->sampled.emplace().draw(kBatch, kOutputs, 16, Random(3));
      model->train(kBatch);
    }
    EXPECT_TRUE(near(actual.gradients(), expected.gradients(), 2e-4));
    const auto loss = [&] {
      return testing::smoothed_loss(expected.forward(kBatch, {kLoss.smoothing}));
    };
    for (const Weight& weight : expected.network->weights().all()) {
      EXPECT_TRUE(has_true_slope(weight, Random(1), loss)) << weight.name;
    }
  }
}

class NetworksOnGpu : public OnDevice {
  void SetUp() override { skip_without(Precision::bf16); }
};

INSTANTIATE_TEST_SUITE_P(, NetworksOnGpu, ::testing::ValuesIn(gpus()), DeviceName());

TEST_P(NetworksOnGpu, ScoreASentenceToTheSameBitsAloneAsInABatch) {
  for (const Precision precision : {Precision::fp32, Precision::bf16}) {
    for (const std::string& kind : network_kinds()) {
      Trainee model(wide(kind), tuned(1, precision));
      const auto score = [&](std::span<const Example> examples) {
        model.cx.begin_inference();
        return TeacherForcing(model.cx, *model.network, examples).log_probabilities().back();
      };
      EXPECT_EQ(score(kBatch), score({&kBatch.back(), 1})) << kind;
    }
  }
}

// The second pass waits for its loss before it goes back, so its kernels fall in other waves.
TEST_P(NetworksOnGpu, RepeatTheirBitsAndInBf16DifferOnlyByRounding) {
  for (const std::string& kind : network_kinds()) {
    SCOPED_TRACE(kind);
    const std::string flags = "hidden-size=16 embedding-size=8 " + kind;
    Trainee actual(flags, tuned(1, Precision::bf16));
    Trainee expected(flags, make_reference_backend(DType::f64));
    const double loss = testing::smoothed_loss(actual.train(kBatch));
    EXPECT_NEAR(loss, testing::smoothed_loss(expected.train(kBatch)), 0.02 * loss);

    const std::vector<float> gradients = download<float>(actual.gradients());
    actual.backend.rows->zero(actual.gradients());
    EXPECT_EQ(testing::smoothed_loss(actual.forward(kBatch)), loss);
    actual.cx.backward();
    EXPECT_TRUE(download<float>(actual.gradients()) == gradients);
  }
}

TEST(Bf16Network, GradientsDifferFromFp32OnlyByRounding) {
  Backend backend = make_cpu_backend({1, Precision::automatic});
  if (!backend.bf16) {
    if (!kHasOneDnn) GTEST_SKIP() << "this processor has no bf16, and this build no oneDNN";
    backend.products = cpu::make_onednn_products(cpu::Team(1), std::move(backend.products),
                                                 cpu::Bf16Storage::widened);
  }
  const std::string flags = "hidden-size=8 embedding-size=9 dropout=0";
  Trainee actual(flags, std::move(backend));
  Trainee expected(flags, tuned());
  actual.train(kBatch);
  expected.train(kBatch);
  EXPECT_TRUE(near(actual.gradients(), expected.gradients(), 0.05));
  EXPECT_FALSE(near(actual.gradients(), expected.gradients(), 1e-4));
}

TEST_P(EveryNetwork, LookingUpGatesChangesNoBit) {
  if (tiny_settings(GetParam()).has_heads()) GTEST_SKIP() << "its embeddings have positions added";
  Trainee model(wide(GetParam()), tuned());
  const auto scores = [&] {
    model.cx.begin_inference();
    return TeacherForcing(model.cx, *model.network, kBatch).log_probabilities();
  };
  const std::vector<double> multiplied = scores();
  Weights& weights = model.network->weights();
  weights.fill_lookups(model.backend);
  EXPECT_TRUE(
      std::ranges::any_of(weights.all(), [](const Weight& w) { return w.lookup.rows > 0; }));
  EXPECT_EQ(scores(), multiplied);
}

TEST_P(EveryNetwork, DecodingStepByStepEqualsTeacherForcing) {
  Trainee model(GetParam(), tuned());
  Context& cx = model.cx;
  const Example& example = kBatch.back();
  cx.begin_inference();
  const double expected = TeacherForcing(cx, *model.network, {&example, 1}).log_probabilities()[0];

  const EncoderInput source{.tokens = example.source, .copies = example.copies};
  auto [memory, state, heads] = model.network->encode(cx, {&source, 1});
  const Tensor first_row = cx.indices(std::vector{0});
  double total = 0;
  Token previous = kEos;
  for (int t = 0; t <= std::ssize(example.target); ++t) {
    const TargetSteps step{{{t, 0, 1}}, cx.indices({&previous, 1}), {}, first_row};
    Decoding decoding = model.network->decode(cx, memory, step, *state);
    const Tensor scores = model.network->logits(cx, decoding, memory, step, *state, {});
    state = state->select(cx, first_row);
    previous = t < std::ssize(example.target) ? example.target[t] : kEos;
    cx.backend().softmax->log_softmax(scores);
    total += scores.get(0, previous);
  }
  EXPECT_NEAR(total, expected, 1e-5);
}

}  // namespace
}  // namespace regard::testing
