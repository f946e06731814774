#pragma once

#include <array>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "models/teacher_forcing.h"
#include "tokenize/codec.h"

namespace regard {

struct SearchInput {
  std::vector<SourceTokens> sources;  // as each network reads it; none is empty
  int min_length = 0;                 // of the output, without its EOS
  int max_length = 0;
  // If there are any, for all inputs: the only tokens that may be written. They include the end
  // mark and whatever the sources would copy, but none that is banned.
  Candidates shortlist;
};

struct BeamOptions {
  int beam_size = 1;
  double length_penalty = 0;
  Mixture mixture = Mixture::logits;
  std::vector<Token> banned;
  bool keep_attention = false;
  // If given, hypotheses with the same text count as one. Subwords can spell a text in many ways.
  std::function<std::string(std::span<const Token>, const SearchInput&)> text_of;
  // Whether the networks agree on the tokens beyond the vocabulary, so that those may be written.
  bool extended_vocab = true;
  HardAttentionMode look = HardAttentionMode::expectation;
  uint64_t seed = 1;  // of HardAttentionMode::sample
};

struct TokenPath {
  std::vector<Token> tokens;   // without EOS
  double log_probability = 0;  // with it
  double score = 0;
  // If kept: for each network, a row for each token and one for EOS.
  std::vector<std::vector<AttentionRow>> attention;
};

// log_probability / length^penalty, where the length counts EOS.
double normalized_score(double log_probability, size_t tokens, double length_penalty);

// Searches many sentences at once, with one network or an ensemble that shares a target
// vocabulary. Each finished hypothesis narrows its sentence's beam by one, and a sentence leaves
// the batch when its beam is used up. At its length limit a hypothesis can only end, so every
// result has the log-probability that scoring would give it.
class BeamSearch {
 public:
  BeamSearch(Backend& backend, std::vector<const Network*> networks, BeamOptions options);

  // For each input, from 1 to beam_size hypotheses, best first.
  std::vector<std::vector<TokenPath>> operator()(std::span<const SearchInput> inputs);

 private:
  // A live hypothesis. It points back to its past, so a step costs the same at any length.
  struct Node {
    int sentence = 0;
    int parent = 0;  // row in the step before
    Token token = kEos;
    double log_probability = 0;
  };
  struct BeamStep {
    std::vector<Node> nodes;                           // one sentence's after another's
    std::vector<std::vector<AttentionRow>> attention;  // [network][row]
  };
  // What each row might do next.
  struct Choices {
    std::vector<double> end;     // [row]
    std::vector<double> scores;  // [row][beam], falling
    std::vector<Token> tokens;   // the same shape; EOS where there is no more
  };
  struct Finished {
    std::string text;
    TokenPath hypothesis;
  };

  void encode(std::span<const SearchInput> inputs);
  void narrow(std::span<const SearchInput> inputs);
  Choices predict(std::span<const SearchInput> inputs);
  std::vector<SubsetRows> narrow_rows(size_t network) const;
  Tensor combine(Context& cx, std::vector<Tensor> member_logits) const;
  Choices choose(Context& cx, Tensor scores, std::span<const SearchInput> inputs) const;
  void extend(const SearchInput& input, int first_row, int end_row, const Choices& choices,
              std::vector<Node>& next);
  void finish(const Node& ended, const SearchInput& input);

  std::vector<const Network*> networks_;
  BeamOptions options_;
  Context source_context_;
  std::array<Context, 2> step_contexts_;  // a step reads the state that the one before left

  std::vector<Encoding> encodings_;                   // for each network, with its latest state
  std::vector<std::vector<VocabSubset>> shortlists_;  // [network][sentence], if there are any
  std::vector<BeamStep> history_;                     // for each step
  std::vector<std::vector<Finished>> finished_;
};

}  // namespace regard
