#include "search/beam_search.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "backend/cpu/cpu.h"
#include "backend/reference/reference.h"
#include "search/batching.h"
#include "support/devices.h"
#include "support/networks.h"

namespace regard::testing {
namespace {

using Tokens = std::vector<Token>;
constexpr VocabularySizes kSizes{.source = 7, .target = 4};
constexpr int kLongest = 4;
constexpr int kAllOutputs = 1 + 3 + 9 + 27 + 81;

Tokens long_source() { return {2, 5, 3, 6, 4, 2}; }

// Some positions would copy one token, and some nothing.
SourceTokens source_of(const Tokens& tokens) {
  SourceTokens source{.tokens = tokens};
  for (const Token token : tokens) source.copies.push_back(token < 6 ? 2 + token % 2 : kNoCopy);
  return source;
}

SearchInput input_for(const Tokens& source, int networks = 1) {
  return {std::vector(networks, source_of(source)), 0, kLongest};
}

std::vector<TokenPath> search(Backend& backend, std::vector<const Network*> networks,
                              const BeamOptions& options, const SearchInput& input) {
  return BeamSearch(backend, std::move(networks), options)({&input, 1}).front();
}

// Every output there is, scored by teacher forcing, best first.
std::vector<TokenPath> exhaust(Backend& backend, const Network& network, const Tokens& source,
                               double length_penalty) {
  std::vector<TokenPath> all(1);
  for (size_t i = 0; all[i].tokens.size() < kLongest; ++i) {
    for (Token token = 1; token < kSizes.target; ++token) {
      all.push_back({all[i].tokens});
      all.back().tokens.push_back(token);
    }
  }
  std::vector<Example> examples(all.size());
  const Tokens copies = source_of(source).copies;
  for (size_t i = 0; i < all.size(); ++i) examples[i] = {source, all[i].tokens, 0, copies};
  Context cx(backend);
  const std::vector<double> totals = log_probabilities(cx, network, examples, 50);
  for (size_t i = 0; i < all.size(); ++i) {
    all[i].log_probability = totals[i];
    all[i].score = totals[i] / std::pow(all[i].tokens.size() + 1, length_penalty);
  }
  std::sort(all.begin(), all.end(), [](const auto& a, const auto& b) { return a.score > b.score; });
  return all;
}

void expect_same(const std::vector<TokenPath>& found, const std::vector<TokenPath>& expected,
                 double tolerance) {
  ASSERT_EQ(found.size(), expected.size());
  for (size_t i = 0; i < found.size(); ++i) {
    EXPECT_EQ(found[i].tokens, expected[i].tokens);
    EXPECT_NEAR(found[i].log_probability, expected[i].log_probability, tolerance);
    EXPECT_NEAR(found[i].score, expected[i].score, tolerance);
  }
}

class EveryDecoder : public ::testing::TestWithParam<std::string> {
 protected:
  std::unique_ptr<Network> network_on(Backend& backend) {
    return random_network(tiny_settings(GetParam()), kSizes, backend);
  }
  Backend exact = make_reference_backend(DType::f64);
};

INSTANTIATE_TEST_SUITE_P(, EveryDecoder, ::testing::ValuesIn(network_kinds()), KindName());

TEST_P(EveryDecoder, AWideBeamEqualsExhaustiveSearch) {
  const auto network = network_on(exact);
  expect_same(search(exact, {network.get()}, {kAllOutputs, 0.7}, input_for(long_source())),
              exhaust(exact, *network, long_source(), 0.7), 1e-10);
}

TEST_P(EveryDecoder, MembersAreSearchedAndScoredAsOneEnsemble) {
  const auto ensemble = random_network(tiny_settings(GetParam() + " members=3"), kSizes, exact);
  const auto all = exhaust(exact, *ensemble, long_source(), 0);
  expect_same(search(exact, {ensemble.get()}, {kAllOutputs}, input_for(long_source())), all, 1e-10);
  // The first member has the weights of a network on its own.
  EXPECT_NE(all[0].log_probability,
            exhaust(exact, *network_on(exact), long_source(), 0)[0].log_probability);
}

TEST_P(EveryDecoder, GivingUpOnHypothesesThatCannotWinKeepsTheBest) {
  const auto network = network_on(exact);
  size_t given_up = 0;
  for (const double penalty : {0.0, 0.5, 1.0, 2.0}) {
    for (const int beam : {2, 5, 20, kAllOutputs}) {
      SearchInput input = input_for(long_source());
      input.max_length = 40;
      const auto all = search(exact, {network.get()}, {beam, penalty}, input);
      input.wants_best_alone = true;
      const auto some = search(exact, {network.get()}, {beam, penalty}, input);
      expect_same({some.front()}, {all.front()}, 0);
      given_up += all.size() - some.size();
    }
  }
  EXPECT_GT(given_up, 0);
}

class SearchOnDevice : public OnDevice {};

INSTANTIATE_TEST_SUITE_P(, SearchOnDevice, ::testing::ValuesIn(devices()), DeviceName());

TEST_P(SearchOnDevice, FindsWhatTheReferenceFindsWithEveryNetwork) {
  Backend backend = tuned();
  Backend exact = make_reference_backend(DType::f64);
  const SearchInput inputs[] = {input_for({3, 2}), input_for(long_source()), input_for({4})};
  for (const std::string& kind : network_kinds()) {
    SCOPED_TRACE(kind);
    const auto network = random_network(tiny_settings(kind), kSizes, backend);
    const auto twin = random_network(tiny_settings(kind), kSizes, exact);
    const auto found = BeamSearch(backend, {network.get()}, {3, 0.7})(inputs);
    for (size_t i = 0; i < found.size(); ++i) {
      expect_same(found[i], search(exact, {twin.get()}, {3, 0.7}, inputs[i]), 1e-5);
    }
  }
}

TEST_P(SearchOnDevice, ABarredTokenMayTakeNearlyAllTheProbability) {
  const auto found_on = [](Backend backend) {
    const auto network = random_network(tiny_settings(""), kSizes, backend);
    const auto bias = std::ranges::find(network->weights().all(), "output.bias", &Weight::name);
    upload<float>(bias->value.slice_cols(2, 1), std::vector{200.0F});
    return search(backend, {network.get()}, {.beam_size = 2, .banned = {2}},
                  {{source_of(long_source())}, 1, 1});
  };
  expect_same(found_on(tuned()), found_on(make_reference_backend(DType::f64)), 1e-3);
}

TEST_P(EveryDecoder, SearchAndTeacherForcingAgreeOnScoresAndAttention) {
  Backend tuned = make_cpu_backend({.precision = Precision::fp32});
  const auto network = network_on(tuned);
  const SourceTokens source = source_of(long_source());
  const SearchInput input{{source}, 5, 9};
  const auto found =
      search(tuned, {network.get()}, {.beam_size = 3, .keep_attention = true}, input);
  ASSERT_EQ(found.size(), 3);
  for (const TokenPath& hypothesis : found) {
    Context cx(tuned);
    const Example example{source.tokens, hypothesis.tokens, 0, source.copies};
    const TeacherForcing forced(cx, *network, {&example, 1});
    EXPECT_NEAR(hypothesis.log_probability, forced.log_probabilities()[0], 1e-5);
    const std::vector<AttentionRow> rows = forced.attention(0);
    ASSERT_EQ(hypothesis.attention[0].size(), rows.size());
    for (size_t t = 0; t < rows.size(); ++t) {
      EXPECT_EQ(hypothesis.attention[0][t].start, rows[t].start);
      EXPECT_EQ(hypothesis.attention[0][t].weights, rows[t].weights);
    }
  }
}

TEST_P(EveryDecoder, NeighboursAndThreadsChangeNoBit) {
  Backend alone = make_cpu_backend({.precision = Precision::fp32});
  Backend shared = make_cpu_backend({.threads = 2, .precision = Precision::fp32});
  const auto network = network_on(alone);
  const std::vector<SearchInput> inputs{{{source_of({3})}, 0, 2},
                                        {{source_of(long_source())}, 3, 9},
                                        {{source_of({4, 4, 2})}, 0, 0},
                                        {{source_of({6, 5})}, 1, 12}};
  const BeamOptions options{.beam_size = 4, .length_penalty = 1};
  const auto together = BeamSearch(shared, {network.get()}, options)(inputs);
  for (size_t i = 0; i < inputs.size(); ++i) {
    expect_same(together[i], search(alone, {network.get()}, options, inputs[i]), 0);
  }
}

TEST_P(EveryDecoder, AnEnsembleOfCopiesEqualsTheModel) {
  const auto network = network_on(exact);
  const auto single = search(exact, {network.get()}, {5}, input_for(long_source()));
  for (const Mixture mixture : {Mixture::logits, Mixture::probabilities}) {
    expect_same(search(exact, {network.get(), network.get(), network.get()}, {5, 0, mixture},
                       input_for(long_source(), 3)),
                single, 1e-12);
  }
}

class Beam : public ::testing::Test {
 protected:
  Backend backend = make_reference_backend(DType::f64);
  std::unique_ptr<Network> luong = random_network(tiny_settings(""), kSizes, backend);
};

TEST_F(Beam, UnlikeModelsAverageTheirLogitsOrTheirProbabilities) {
  const auto bahdanau = random_network(tiny_settings("architecture=bahdanau"), kSizes, backend, 2);
  const auto first_step = [&](const Network& network) {
    Context cx(backend);
    const Tokens source = long_source();
    const EncoderInput sequence{source};
    const Encoding encoding = network.encode(cx, {&sequence, 1});
    const Tensor zero = cx.indices(Tokens{0});
    const Var output =
        network.decode(cx, encoding.memory, {{{0, 0, 1}}, zero, {}, zero}, *encoding.state).output;
    const Tensor scores = network.readout()->logits(cx, output, encoding.memory, zero);
    backend.softmax->log_softmax(scores);
    return download<double>(scores);
  };
  const std::vector<double> a = first_step(*luong);
  const std::vector<double> b = first_step(*bahdanau);
  double normalizer = 0;
  for (size_t i = 0; i < a.size(); ++i) normalizer += std::exp((a[i] + b[i]) / 2);

  const auto ending_at_once = [&](Mixture mixture) {
    return search(backend, {luong.get(), bahdanau.get()}, {1, 0, mixture},
                  {input_for(long_source(), 2).sources, 0, 0})[0]
        .log_probability;
  };
  EXPECT_NEAR(ending_at_once(Mixture::logits), (a[0] + b[0]) / 2 - std::log(normalizer), 1e-12);
  EXPECT_NEAR(ending_at_once(Mixture::probabilities),
              std::log((std::exp(a[0]) + std::exp(b[0])) / 2), 1e-12);
}

// Of the first `count` of the tokens and their EOS.
double log_probability_of(Backend& backend, const Network& network, const Tokens& tokens,
                          size_t count) {
  Context cx(backend);
  const Tokens source = long_source();
  const Example example{source, tokens};
  const std::vector<double> losses =
      TeacherForcing(cx, network, {&example, 1}).token_losses().values();
  return -std::accumulate(losses.data(), losses.data() + count, 0.0);
}

// Beam search as it is described, one hypothesis at a time.
std::vector<TokenPath> search_plainly(Backend& backend, const Network& network, size_t beam) {
  std::vector<TokenPath> live(1);
  std::vector<TokenPath> finished;
  for (size_t step = 1; !live.empty(); ++step) {
    std::vector<TokenPath> candidates;
    for (const TokenPath& path : live) {
      for (Token token = 0; token < (step > kLongest ? 1 : kSizes.target); ++token) {
        TokenPath& next = candidates.emplace_back(path);
        if (token != kEos) next.tokens.push_back(token);
        next.score = next.log_probability = log_probability_of(backend, network, next.tokens, step);
      }
    }
    std::ranges::sort(candidates, std::greater(), &TokenPath::score);
    candidates.resize(std::min(candidates.size(), beam - finished.size()));
    live.clear();
    for (const TokenPath& path : candidates)
      (path.tokens.size() < step ? finished : live).push_back(path);
  }
  std::ranges::sort(finished, std::greater(), &TokenPath::score);
  return finished;
}

TEST_F(Beam, EachFinishedHypothesisNarrowsItByOne) {
  for (const uint64_t seed : {1, 2, 3, 4}) {
    const auto network = random_network(tiny_settings(""), kSizes, backend, seed);
    for (const int beam : {1, 2, 3, 5, 8}) {
      expect_same(search(backend, {network.get()}, {beam}, input_for(long_source())),
                  search_plainly(backend, *network, beam), 1e-10);
    }
  }
}

TEST_F(Beam, LengthLimitsAndBarredTokensLeaveExactlyTheOtherOutputs) {
  std::vector<TokenPath> allowed = exhaust(backend, *luong, long_source(), 0);
  std::erase_if(allowed, [](const TokenPath& h) {
    return h.tokens.size() < 2 || h.tokens.size() > 3 || std::ranges::count(h.tokens, 2) > 0;
  });
  expect_same(search(backend, {luong.get()}, {.beam_size = kAllOutputs, .banned = {2}},
                     {{source_of(long_source())}, 2, 3}),
              allowed, 1e-10);
}

TEST_F(Beam, WritesATokenBeyondTheVocabularyOnlyWhereEveryNetworkCanCopyIt) {
  const auto copier = random_network(tiny_settings("copy=true"), kSizes, backend);
  const SourceTokens source{.tokens = {2, 1, 1}, .copies = {3, kSizes.target, kSizes.target}};
  const auto outputs = [&](const std::vector<const Network*>& networks, bool extended_vocab) {
    std::set<Tokens> found;
    double probability = 0;
    for (const TokenPath& hypothesis :
         search(backend, networks, {.beam_size = 50, .shares_extended_vocab = extended_vocab},
                {std::vector(networks.size(), source), 1, 1})) {
      found.insert(hypothesis.tokens);
      probability += std::exp(hypothesis.log_probability);
    }
    EXPECT_LT(probability, 1);
    return found;
  };
  const std::set<Tokens> with_extra{{1}, {2}, {3}, {4}};
  EXPECT_EQ(outputs({copier.get()}, true), with_extra);
  EXPECT_EQ(outputs({copier.get(), copier.get()}, true), with_extra);
  EXPECT_EQ(outputs({copier.get(), luong.get()}, false), (std::set<Tokens>{{1}, {2}, {3}}));
}

TEST_F(Beam, EndsEvenWhenEveryTokenIsBarred) {
  const auto found = search(backend, {luong.get()}, {.beam_size = 2, .banned = {1, 2, 3}},
                            {{source_of(long_source())}, 2, 3});
  ASSERT_EQ(found.size(), 1);
  EXPECT_TRUE(found[0].tokens.empty());
}

TEST_F(Beam, SpellingsOfOneTextCountOnceWithTheBestScore) {
  const auto text_of = [](std::span<const Token> tokens, const SearchInput& /*input*/) {
    std::string text;
    for (const Token token : tokens) text += std::array{"", "a", "b", "ab"}[token];
    return text;
  };
  // The high penalty favours the longer spelling, which is the less probable.
  for (const double penalty : {0.0, 1.0, 3.0}) {
    std::vector<TokenPath> distinct;
    std::set<std::string> seen;
    for (const TokenPath& hypothesis : exhaust(backend, *luong, long_source(), penalty)) {
      if (seen.insert(text_of(hypothesis.tokens, {})).second) distinct.push_back(hypothesis);
    }
    ASSERT_LT(distinct.size(), kAllOutputs);
    expect_same(search(backend, {luong.get()},
                       {.beam_size = kAllOutputs, .length_penalty = penalty, .text_of = text_of},
                       input_for(long_source())),
                distinct, 1e-10);
  }
}

}  // namespace
}  // namespace regard::testing
