// Show, Attend and Tell.
#include <cmath>
#include <map>

#include "backend/reference/reference.h"
#include "io/feature_map.h"
#include "io/safetensors.h"
#include "support/devices.h"
#include "support/losses.h"
#include "support/networks.h"
#include "support/slopes.h"
#include "train/objectives/attention_losses.h"

namespace regard::testing {
namespace {

FeatureMap random_grid(int positions, uint64_t seed) {
  FeatureMap grid{1, positions, 5};
  std::vector<float> values(grid.size());
  Random random(seed);
  for (float& value : values) value = static_cast<float>(random.normal());
  grid.held = as_halves(values);
  return grid;
}

const FeatureMap kGrids[] = {random_grid(3, 1), random_grid(6, 2), random_grid(4, 3)};
const std::vector<Token> kCaptions[] = {{3}, {4, 3, 2, 2}, {2, 4}};

Example captioned(int i) { return {.target = kCaptions[i], .id = 10U + i, .features = &kGrids[i]}; }

const std::vector<Example> kPictures{captioned(0), captioned(1), captioned(2)};

struct Captioner {
  explicit Captioner(const std::string& flags, Backend chosen = make_reference_backend(DType::f64))
      : backend(std::move(chosen)),
        network(random_network(tiny_settings("architecture=xu feature-size=5 " + flags), {2, 5},
                               backend)) {}

  // The same seed gives the same dropout masks and draws.
  TeacherForcing forward(std::span<const Example> examples, double scale = 0, uint64_t seed = 7) {
    cx.begin_training(Random(seed));
    return {cx, *network, examples, {.gradient_scale = scale}};
  }
  AttentionTotals train(std::span<const Example> examples, const AttentionLosses& losses,
                        double baseline = 0, double scale = 1, uint64_t seed = 7) {
    const AttentionTotals totals =
        add_attention_losses(forward(examples, scale, seed), losses, baseline, scale);
    cx.backward();
    return totals;
  }
  const Weights& weights() const { return network->weights(); }

  Backend backend;
  std::unique_ptr<Network> network;
  Context cx{backend};
};

// For one caption.
std::vector<int> path_of(const TeacherForcing& pass) {
  std::vector<int> path;
  for (const AttentionWeights& step : pass.steps_of_attention())
    path.push_back(download<int>(step.drawn)[0]);
  return path;
}

double log_probability_of_path(const TeacherForcing& pass) {
  double sum = 0;
  for (size_t t = 0; const int position : path_of(pass))
    sum += std::log(pass.attention(0)[t++].weights[position]);
  return sum;
}

TEST(Xu, EveryWeightOfSoftAndUniformAttentionHasATrueGradient) {
  for (const char* flags : {"", "gate=false output-tanh=false", "attention=uniform", "layers=2"}) {
    Captioner model(flags);
    const AttentionLosses losses{.doubly_stochastic = 0.33};
    model.train(kPictures, losses);
    const auto loss = [&] {
      const TeacherForcing pass = model.forward(kPictures);
      return testing::smoothed_loss(pass) + add_attention_losses(pass, losses, 0, 0).penalty;
    };
    for (const Weight& weight : model.weights().all()) {
      EXPECT_TRUE(has_true_slope(weight, Random(1), loss)) << flags << ' ' << weight.name;
    }
  }
}

TEST(Xu, EveryWeightOfHardAttentionHasTheGradientOfItsLossForFixedDraws) {
  constexpr double kBaseline = -0.4;
  const AttentionLosses losses{.reward = 0.7, .entropy = 0.2};
  for (const bool is_soft : {false, true}) {
    Captioner model(is_soft ? "attention=hard soft-share=1" : "attention=hard soft-share=0");
    const std::span caption(&kPictures[1], 1);
    const double reward = model.train(caption, losses, kBaseline).reward;
    EXPECT_NEAR(reward, model.forward(caption).log_probabilities()[0] / 5, 1e-12);
    const auto loss = [&] {
      const TeacherForcing pass = model.forward(caption);
      double entropy = 0;
      for (const AttentionRow& row : pass.attention(0)) {
        for (const double alpha : row.weights) entropy -= alpha * std::log(alpha);
      }
      const double sampled = is_soft ? 0 : (reward - kBaseline) * log_probability_of_path(pass);
      return testing::smoothed_loss(pass) - losses.reward * sampled - losses.entropy * entropy;
    };
    for (const Weight& weight : model.weights().all()) {
      EXPECT_TRUE(has_true_slope(weight, Random(1), loss)) << is_soft << ' ' << weight.name;
    }
  }
}

TEST(Xu, UniformAttentionHasTheLeastPenalty) {
  Captioner model("");
  for (const Weight& weight : model.weights().all()) {
    if (weight.name == "attention.vector") model.backend.rows->zero(weight.value);
  }
  // (L - T)^2 / L for each caption
  const double expected = 0.33 * (1.0 / 3 + 1.0 / 6 + 1.0 / 4);
  EXPECT_NEAR(model.train(kPictures, {.doubly_stochastic = 0.33}).penalty, expected, 1e-12);
}

// With L = 3 and T = 2. The reward is a mean over the tokens, so a weight of T makes it their sum.
TEST(Xu, TheEstimatorOverAllPathsIsTheGradientOfTheLowerBoundForAnyBaseline) {
  const std::span caption(kPictures.data(), 1);
  for (const double baseline : {0.0, -5.0}) {
    Captioner model("attention=hard soft-share=0 dropout=0");
    std::map<std::vector<int>, uint64_t> seeds;
    for (uint64_t seed = 0; seed < 5000 && seeds.size() < 9; ++seed) {
      seeds[path_of(model.forward(caption, 0, seed))] = seed;
    }
    ASSERT_EQ(seeds.size(), 9);
    for (const auto& [path, seed] : seeds) {
      const double probability = std::exp(log_probability_of_path(model.forward(caption, 0, seed)));
      model.train(caption, {.reward = 2, .entropy = 0}, baseline, probability, seed);
    }
    const auto negative_bound = [&] {
      double sum = 0;
      for (const auto& [path, seed] : seeds) {
        const TeacherForcing pass = model.forward(caption, 0, seed);
        sum -= std::exp(log_probability_of_path(pass)) * pass.log_probabilities()[0];
      }
      return sum;
    };
    for (const Weight& weight : model.weights().all()) {
      EXPECT_TRUE(has_true_slope(weight, Random(1), negative_bound)) << weight.name;
    }
  }
}

TEST(Xu, PlacesAreDrawnByTheirWeightsAndHalfTheCaptionsDrawNone) {
  constexpr int kDraws = 2000;
  Captioner model("attention=hard dropout=0");
  const std::span caption(kPictures.data(), 1);
  std::map<int, double> shares;
  for (int seed = 0; seed < kDraws; ++seed) {
    const std::vector<int> path = path_of(model.forward(caption, 0, seed));
    ASSERT_EQ(path[0] < 0, path[1] < 0);
    shares[path[0]] += 1.0 / kDraws;
  }
  const std::vector<double> alpha = model.forward(caption).attention(0)[0].weights;
  EXPECT_NEAR(shares[-1], 0.5, 0.04);
  for (int i = 0; i < 3; ++i) EXPECT_NEAR(shares[i], alpha[i] / 2, 0.04);
}

class XuOnDevice : public OnDevice {};

INSTANTIATE_TEST_SUITE_P(, XuOnDevice, ::testing::ValuesIn(devices()), DeviceName());

TEST_P(XuOnDevice, MatchesTheReferenceWithEachCaptionAlone) {
  const AttentionLosses losses{0.33, 0.7, 0.2};
  for (const std::string attention : {"soft", "hard", "uniform"}) {
    const std::string flags = "hidden-size=18 embedding-size=9 attention=" + attention;
    Captioner together(flags, tuned());
    Captioner apart(flags);
    together.train(kPictures, losses);
    for (const Example& caption : kPictures) apart.train({&caption, 1}, losses);
    EXPECT_TRUE(near(together.weights().gradients(), apart.weights().gradients(), 2e-4))
        << attention;
  }
}

}  // namespace
}  // namespace regard::testing
