#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "models/network.h"
#include "search/constraints.h"
#include "tokenize/codec.h"

namespace regard {

// What is forced must keep its place in a beam or a draw, however unlikely it is.
inline double forced_score(double score) {
  constexpr double kLeast = -1000;
  return score > kLeast ? score : kLeast;
}

struct SearchInput {
  std::vector<SourceTokens> sources;  // as each network reads it; none is empty
  int min_length = 0;                 // of the output, without its EOS
  int max_length = 0;
  // If there are any, for all inputs: the only tokens that may be written. They include the end
  // mark and whatever the sources would copy, but none that is banned.
  Candidates shortlist;
  Constraints constraints;        // whose tokens are in any shortlist
  bool wants_best_alone = false;  // so that the others need no attention, nor any end
};

// Drawing outputs, in the place of searching for the likeliest.
struct Sampling {
  double temperature = 1;
  // Draws are from the likeliest k tokens, or the fewest that have p of the probability. With
  // neither, the tokens that are far less likely than the best are left out.
  int top_k = 0;
  double top_p = 0;
  bool by_risk = false;  // ranks the outputs by how like the others each is
};

struct BeamOptions {
  int beam_size = 1;
  double length_penalty = 0;
  Mixture mixture = Mixture::logits;
  std::vector<Token> banned;
  bool keep_attention = false;
  bool keep_eos_attention = true;  // otherwise that row may be empty
  // If given, hypotheses with the same text count as one. Subwords can spell a text in many ways.
  std::function<std::string(std::span<const Token>, const SearchInput&)> text_of;
  // Whether the networks agree on the tokens beyond the vocabulary, so that those may be written.
  bool shares_extended_vocab = true;
  HardAttentionMode look = HardAttentionMode::expectation;
  std::optional<Sampling> sampling;  // of `beam_size` draws
  uint64_t seed = 1;                 // of that, and of HardAttentionMode::sample
};

// A hypothesis. It points back to its past, so a step costs the same at any length.
struct BeamNode {
  int sentence = 0;
  int parent = 0;  // row in the step before
  Token token = kEos;
  double log_probability = 0;
  int draws = 0;  // in sampling: how many have taken this way
};

// Decides how hypotheses may go on. The search does the rest: it runs the networks, takes
// continuations until each beam is full, and traces back those that end.
class StepPolicy {
 public:
  virtual ~StepPolicy() = default;

  // `logits` has a row for each of the `live` hypotheses, which have `length` tokens. Returns each
  // input's continuations, in the order in which they are to be taken.
  virtual std::vector<std::vector<BeamNode>> expand(Context& cx, Tensor logits,
                                                    std::span<const BeamNode> live,
                                                    std::span<const SearchInput> inputs,
                                                    int length) = 0;
};

// How far each of the `live` hypotheses has come, from the same for those of the step `before`.
std::vector<Fulfilment> advance_fulfilments(std::span<const Fulfilment> before,
                                            std::span<const BeamNode> live,
                                            std::span<const SearchInput> inputs, int length);

// The likeliest continuations, whatever the constraints.
std::unique_ptr<StepPolicy> make_top_k_policy(const BeamOptions& options);
// Drawn ones that obey them.
std::unique_ptr<StepPolicy> make_sampling_policy(const BeamOptions& options);
// The likeliest that obey them, unless the options ask for sampling.
std::unique_ptr<StepPolicy> make_step_policy(const BeamOptions& options);

}  // namespace regard
