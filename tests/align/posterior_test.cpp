#include "align/posterior.h"

#include <gtest/gtest.h>

#include <numeric>

#include "backend/cpu/cpu.h"
#include "support/networks.h"

namespace regard::testing {
namespace {

const std::vector<Token> kSources[] = {{2, 3}, {4, 2, 1, 3, 4, 4}};
const std::vector<Token> kTargets[] = {{3, 1, 2, 2}, {4, 3}};
const std::vector<Example> kPairs{{kSources[1], kTargets[1], 0, kSources[1]},
                                  {kSources[0], kTargets[0], 0, kSources[0]}};

TEST(Posterior, IsADistributionOverTheWindowWhateverSharesTheBatch) {
  Backend backend = make_cpu_backend({1, Precision::fp32});
  for (const std::string& kind : network_kinds()) {
    if (!tiny_settings(kind).attends()) continue;
    SCOPED_TRACE(kind);
    const auto network = random_network(tiny_settings(kind), {5, 5}, backend);
    const auto together = posterior_attention(backend, *network, kPairs);
    Context cx(backend);
    cx.begin_inference();
    const TeacherForcing forced(cx, *network, kPairs);
    for (int i = 0; i < std::ssize(kPairs); ++i) {
      const auto alone = posterior_attention(backend, *network, {&kPairs[i], 1}).front();
      ASSERT_EQ(together[i].size(), kPairs[i].target.size());
      for (size_t t = 0; t < alone.size(); ++t) {
        const std::vector<double>& weights = together[i][t].weights;
        EXPECT_EQ(weights, alone[t].weights);
        EXPECT_EQ(together[i][t].start, forced.attention(i)[t].start);
        EXPECT_NEAR(std::accumulate(weights.begin(), weights.end(), 0.0), 1, 1e-6);
      }
    }
  }
}

// Where the source's states count for nothing in the output, a token tells nothing of its source.
TEST(Posterior, IsTheAttentionExactlyWhenTheContextIsUnused) {
  Backend backend = make_cpu_backend({1, Precision::fp32});
  const auto network = random_network(tiny_settings("architecture=bahdanau"), {5, 5}, backend);
  const auto distance = [&] {
    Context cx(backend);
    cx.begin_inference();
    const AttentionRow prior = TeacherForcing(cx, *network, kPairs).attention(1)[2];
    return std::abs(posterior_attention(backend, *network, kPairs)[1][2].weights[0] -
                    prior.weights[0]);
  };
  EXPECT_GT(distance(), 1e-3);
  for (const Weight& weight : network->weights().all()) {
    if (weight.name.find(".context") != std::string::npos) backend.rows->zero(weight.value);
  }
  network->weights().pack(backend);
  EXPECT_LT(distance(), 1e-6);
}

}  // namespace
}  // namespace regard::testing
