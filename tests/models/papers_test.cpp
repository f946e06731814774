// Where an implementation of the two papers most easily goes wrong.
#include <gmock/gmock.h>

#include <numeric>

#include "backend/reference/reference.h"
#include "models/recurrent_state.h"
#include "models/teacher_forcing.h"
#include "nn/initialize.h"
#include "support/networks.h"
#include "support/tensors.h"

namespace regard::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::Pointwise;
using Tokens = std::vector<Token>;
using Values = std::vector<double>;

const Tokens kSource = {2, 3, 4, 5, 6, 7};
const Tokens kTarget = {2, 3, 4, 5, 6, 7, 2, 3, 4};

Tensor find(const Weights& weights, const std::string& name) {
  for (const Weight& weight : weights.all()) {
    if (weight.name == name) return weight.value;
  }
  throw std::out_of_range(name);
}

// The reference back end sees changes to weights without repacking.
struct Probe {
  explicit Probe(const std::string& flags)
      : network(random_network(tiny_settings(flags), {8, 8}, backend)) {}

  Tensor weight(const std::string& name) const { return find(network->weights(), name); }
  void clear(const std::string& name) const { backend.rows->zero(weight(name)); }

  // For each target step, a weight for each source position.
  std::vector<Values> attention(const Tokens& target = kTarget) {
    cx.begin_inference();
    const Example example{kSource, target};
    std::vector<Values> rows;
    for (const AttentionRow& row : TeacherForcing(cx, *network, {&example, 1}).attention(0)) {
      Values& all = rows.emplace_back(kSource.size() + (network->reads_eos() ? 1 : 0));
      std::copy(row.weights.begin(), row.weights.end(), all.begin() + row.start);
    }
    return rows;
  }

  Encoding encode(const Tokens& tokens) {
    const EncoderInput source{tokens};
    return network->encode(cx, {&source, 1});
  }

  Backend backend = make_reference_backend(DType::f64);
  std::unique_ptr<Network> network;
  Context cx{backend};
};

auto is_close_to(const Values& expected) { return Pointwise(DoubleNear(1e-6), expected); }

TEST(Gru, ResetsBeforeTheProductUnlessToldOtherwise) {
  // With z = (3/4, 1/2), r = (1/4, 3/4), h = (1, 2), and a U that swaps the two elements.
  const std::pair<GruReset, Values> candidates[] = {{GruReset::before, {0.75 * 2, 0.25 * 1}},
                                                    {GruReset::after, {0.25 * 2, 0.75 * 1}}};
  for (const auto& [reset, candidate] : candidates) {
    Backend backend = make_reference_backend(DType::f64);
    Weights weights;
    const auto cell = make_cell(Scope(weights), 1, {CellKind::gru, reset, Bias::no, 2});
    weights.allocate_values(DType::f64);
    upload<double>(find(weights, "recurrent_candidate.weight"), Values{0, 1, 1, 0});
    weights.pack(backend);
    Context cx(backend);
    Tensors t(DType::f64);
    const PreActivation gates{t.of({std::log(3), 0, -std::log(3), std::log(3), 0, 0})};
    EXPECT_TRUE(holds(cell->step(cx, gates, {{t.of({1, 2})}}, {}).h.value,
                      {0.25 + 0.75 * std::tanh(candidate[0]), 1 + 0.5 * std::tanh(candidate[1])}));
  }
}

TEST(Luong, ConcatWeightsChangeWithTheDecodersState) {
  for (const char* flags : {"score=concat", "score=concat concat-form=identity"}) {
    const std::vector<Values> rows = Probe(flags).attention();
    EXPECT_THAT(rows[0], ::testing::Not(is_close_to(rows[1])));
  }
}

TEST(Luong, LocalMWithAWideWindowEqualsGlobal) {
  for (const std::string score : {"score=dot", "score=general", "score=concat"}) {
    EXPECT_EQ(Probe(score + " attention=local-m window=5").attention(), Probe(score).attention());
    EXPECT_NE(Probe(score + " attention=local-m window=4").attention(), Probe(score).attention());
  }
}

TEST(Luong, LocalMIsCutAtTheEdgesAndCountsInTheOriginalOrder) {
  constexpr double kThird = 1.0 / 3;
  for (const std::string reverse : {"true", "false"}) {
    Probe probe("attention=local-m window=2 reverse-source=" + reverse);
    probe.clear("attention.key.weight");
    const std::vector<Values> rows = probe.attention();
    EXPECT_THAT(rows[0], is_close_to({kThird, kThird, kThird, 0, 0, 0}));
    EXPECT_THAT(rows[3], is_close_to({0, 0.2, 0.2, 0.2, 0.2, 0.2}));
    EXPECT_THAT(rows[9], is_close_to({0, 0, 0, kThird, kThird, kThird}));
  }
}

TEST(Luong, LocalPIsRenormalisedOnlyOnRequest) {
  const auto first_row = [](const std::string& flags) {
    Probe probe("attention=local-p window=2 " + flags);
    probe.clear("attention.key.weight");
    probe.clear("attention.position.weight");  // p = S / 2
    return probe.attention()[0];
  };
  EXPECT_THAT(first_row(""), is_close_to({0, 0.027067, 0.121306, 0.2, 0.121306, 0.027067}));
  EXPECT_THAT(first_row("renormalize=true"),
              is_close_to({0, 0.054489, 0.244201, 0.402620, 0.244201, 0.054489}));
}

TEST(Luong, LocalAttentionLeavesTheRestOfTheMemoryUnread) {
  for (const std::string window : {"local-m", "local-p", "global"}) {
    Probe probe("attention=" + window);
    if (window == "local-p") probe.clear("attention.position.weight");  // p = 3
    const auto [memory, state, heads] = probe.encode(kSource);
    for (const int s : {0, 1, 5}) {
      memory.states.value.set(s, 0, NAN);
      memory.keys.value.set(s, 0, NAN);
    }
    const Tensor zero = probe.cx.indices(Tokens{0});
    const Var y =
        probe.network->decode(probe.cx, memory, {{{3, 0, 1}}, zero, {}, zero}, *state).output;
    EXPECT_EQ(std::isnan(y.value.get(0, 0)), window == "global") << window;
  }
}

TEST(Luong, LocationGivesNoWeightBeyondItsSlots) {
  Probe probe("score=location location-slots=4");
  probe.clear("attention.query.weight");
  EXPECT_THAT(probe.attention(), Each(is_close_to({0.25, 0.25, 0.25, 0.25, 0, 0})));
}

TEST(Luong, LocationCountsItsSlotsFromTheCentreOfAWindowThatIsCut) {
  Probe probe("score=location attention=local-m");
  probe.backend.rows->zero(probe.weight("attention.query.weight").slice_rows(1, 2));
  const std::vector<Values> rows = probe.attention();  // only the slot left of the centre scores
  EXPECT_THAT(rows[0], is_close_to({0.5, 0.5, 0, 0, 0, 0}));
  EXPECT_NE(rows[1][0], rows[1][1]);
  EXPECT_EQ(rows[1][1], rows[1][2]);
}

TEST(Luong, ReversalReadsBackwardsButKeepsStatesInTheOriginalOrder) {
  Probe reversed("bidirectional=false reverse-source=true");
  Probe plain("bidirectional=false");
  const Encoding actual = reversed.encode({2, 3, 4});
  const Encoding mirror = plain.encode({4, 3, 2});
  const Var unmirrored = gather(plain.cx, mirror.memory.states, plain.cx.indices(Tokens{2, 1, 0}));
  EXPECT_TRUE(near(actual.memory.states.value, unmirrored.value, 0));
  EXPECT_TRUE(near(RecurrentState::of(*actual.state).top().value,
                   actual.memory.states.value.slice_rows(0, 1), 0));
}

TEST(Luong, StartValuesAreUniformWithinATenth) {
  const Probe probe("hidden-size=16 embedding-size=16 attention=local-p");
  initialize(probe.network->weights(), Initialization::uniform, Random(1));
  Values all;
  for (const Weight& weight : probe.network->weights().all()) {
    const Values values = download<double>(weight.value);
    EXPECT_THAT(values, Each(::testing::Ne(0))) << weight.name;
    all.insert(all.end(), values.begin(), values.end());
  }
  std::sort(all.begin(), all.end());
  EXPECT_NEAR(all.front(), -0.0995, 0.0005);
  EXPECT_NEAR(all[all.size() / 4], -0.05, 0.005);
  EXPECT_NEAR(all.back(), 0.0995, 0.0005);
}

TEST(Bahdanau, AttentionStartsUniformOverTheWordsAndTheEndMark) {
  Probe probe("architecture=bahdanau");
  initialize(probe.network->weights(), Initialization::bahdanau, Random(1));
  EXPECT_THAT(probe.attention(), Each(is_close_to(Values(7, 1.0 / 7))));
}

TEST(Bahdanau, OnlyTheReleasedOrderAttendsAfterSeeingThePreviousWord) {
  for (const std::string order : {"body", "appendix", "released"}) {
    Probe probe("architecture=bahdanau step-order=" + order);
    const std::vector<Values> one = probe.attention({2, 4});
    const std::vector<Values> other = probe.attention({3, 4});
    EXPECT_EQ(one[1] != other[1], order == "released") << order;
    EXPECT_NE(one[2], other[2]) << order;
  }
}

TEST(Bahdanau, ReversalLeavesTheEndMarkLast) {
  Probe reversed("architecture=bahdanau reverse-source=true");
  Probe plain("architecture=bahdanau");
  const Var mirror = plain.encode({4, 3, 2}).memory.states;
  const Var unmirrored = gather(plain.cx, mirror, plain.cx.indices(Tokens{2, 1, 0, 3}));
  EXPECT_TRUE(near(reversed.encode({2, 3, 4}).memory.states.value, unmirrored.value, 0));
}

TEST(Bahdanau, FirstStateComesFromTheBackwardStateAtTheFirstWord) {
  Probe probe("architecture=bahdanau hidden-size=1 bias=false");
  const Encoding encoding = probe.encode(kSource);
  const double w = probe.weight("decoder.0.start.weight").get(0, 0);
  EXPECT_TRUE(holds(RecurrentState::of(*encoding.state).top().value,
                    {std::tanh(w * encoding.memory.states.value.get(0, 1))}));
}

double inner(const Values& a, const Values& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

void expect_orthogonal_blocks(Tensor x) {
  const auto row = [&](int r) { return download<double>(x.slice_rows(r, 1)); };
  for (int r = 0; r < x.rows; ++r) {
    for (int other = r / x.cols * x.cols; other <= r; ++other) {
      ASSERT_NEAR(inner(row(r), row(other)), r == other ? 1 : 0, 1e-9);
    }
  }
}

TEST(Bahdanau, StartValuesFollowTheAppendix) {
  const Probe probe(
      "architecture=bahdanau hidden-size=16 embedding-size=32 attention-size=16 maxout-size=32");
  initialize(probe.network->weights(), Initialization::bahdanau, Random(1));
  for (const Weight& weight : probe.network->weights().all()) {
    SCOPED_TRACE(weight.name);
    if (weight.name.find("recurrent") != std::string::npos) {
      expect_orthogonal_blocks(weight.value);
      continue;
    }
    double deviation = weight.name.starts_with("attention") ? 0.001 : 0.01;
    if (weight.name.ends_with("bias") || weight.name == "attention.vector") deviation = 0;
    const Values values = download<double>(weight.value);
    EXPECT_NEAR(std::sqrt(inner(values, values) / values.size()), deviation, 0.2 * deviation);
  }
}

TEST(Glorot, StartValuesAreScaledToEachMatrix) {
  const Probe probe("hidden-size=16");
  initialize(probe.network->weights(), Initialization::glorot, Random(1));
  const Values key = download<double>(probe.weight("attention.key.weight"));
  EXPECT_NEAR(*std::max_element(key.begin(), key.end()), std::sqrt(6.0 / (16 + 16)), 0.02);
  EXPECT_THAT(download<double>(probe.weight("output.bias")), Each(0));
  expect_orthogonal_blocks(probe.weight("decoder.0.recurrent.weight"));
}

}  // namespace
}  // namespace regard::testing
