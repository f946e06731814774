#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "models/teacher_forcing.h"
#include "search/step_policy.h"

namespace regard {

struct TokenPath {
  std::vector<Token> tokens;   // without EOS
  double log_probability = 0;  // with it
  double score = 0;  // with Sampling::by_risk, its mean chrF against the draws, from 0 to 1
  // If kept: for each network, a row for each token and one for EOS.
  std::vector<std::vector<AttentionRow>> attention;
};

// log_probability / length^penalty, where the length counts EOS.
double normalized_score(double log_probability, size_t tokens, double length_penalty);

// Searches many sentences at once, with one network or an ensemble that shares a target
// vocabulary. Each finished hypothesis narrows its sentence's beam by one, and a sentence leaves
// the batch when its beam is used up. At its length limit a hypothesis can only end, so every
// result has the log-probability that scoring would give it. With sampling, the beam holds draws.
class BeamSearch {
 public:
  BeamSearch(Backend& backend, std::vector<const Network*> networks, BeamOptions options);

  // For each input, from 1 to beam_size hypotheses, best first.
  std::vector<std::vector<TokenPath>> operator()(std::span<const SearchInput> inputs);

 private:
  struct BeamStep {
    std::vector<BeamNode> nodes;                      // one sentence's after another's
    std::vector<AttentionRows> attention, foresight;  // by member
  };
  struct Finished {
    std::string text;
    TokenPath hypothesis;
    int last_row = 0;  // in the step that wrote its EOS
    int draws = 0;
  };

  void encode(std::span<const SearchInput> inputs);
  void narrow(std::span<const SearchInput> inputs);
  std::vector<SubsetRows> narrow_rows(size_t member) const;
  // Each network's logits for the live hypotheses.
  std::vector<Tensor> decode(Context& cx, std::span<const SearchInput> inputs);
  Tensor combine(Context& cx, std::vector<Tensor> member_logits) const;
  // Whether none of a sentence's `live` hypotheses can still be its answer.
  bool is_decided(std::span<const BeamNode> live, const SearchInput& input) const;
  void finish(const BeamNode& ended, const SearchInput& input);
  std::vector<TokenPath> rank(std::vector<Finished>& finished, const SearchInput& input) const;
  // Of the members from `first` to `end`.
  std::vector<AttentionRow> trace_attention(const Finished& finished, size_t first,
                                            size_t end) const;

  std::vector<const Network*> networks_;
  BeamOptions options_;
  std::unique_ptr<StepPolicy> policy_;
  Context source_context_;
  std::array<Context, 2> step_contexts_;  // a step reads the state that the one before left

  // These count the members of one network after another's.
  std::vector<Encoding> encodings_;                   // [member], with its latest state
  std::vector<std::vector<VocabSubset>> shortlists_;  // [member][sentence], if there are any
  std::vector<BeamStep> history_;                     // for each step
  std::vector<std::vector<Finished>> finished_;
};

}  // namespace regard
