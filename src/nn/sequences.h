#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ops/context.h"

namespace regard {

struct FeatureMap;

struct EncoderInput {
  std::span<const int32_t> tokens;
  uint64_t example = 0;  // its place in the corpus, which picks its dropout masks
  // For a network that copies: the output token that each position would write, or -1.
  std::span<const int32_t> copies;
  const FeatureMap* features = nullptr;  // of a picture, which has no tokens
  int language = 0;                      // that is to be written, if the network knows several
};

// Names a token for dropout, whatever batch it is in.
inline int32_t row_seed(uint64_t example, int position) {
  return static_cast<int32_t>(Random(example).at(position).bits());
}

// One time step of sequences that are stored step after step. They are ordered longest first, so
// each step holds the first `rows` of them, and no padding is ever computed.
struct Step {
  int position = 0;
  int first_row = 0;
  int rows = 0;

  template <class Rows>
  Rows of(const Rows& all_steps) const {
    return all_steps.slice_rows(first_row, rows);
  }
};

// Calls body(step) for each. Sequences do not meet in it, so threads may each take some.
void time_loop(Context& cx, std::span<const Step> steps, const auto& body) {
  cx.by_rows(steps.empty() ? 0 : steps.front().rows, [&] {
    for (const Step& step : steps) body(step);
  });
}

// What picks the dropout masks of one step's rows: [rows, 1] i32 each.
struct StepSeeds {
  // `all_steps` has the row_seed() of every token. A sequence is named by its first.
  StepSeeds(Tensor all_steps, const Step& step)
      : tokens(step.of(all_steps)), sequences(all_steps.slice_rows(0, step.rows)) {}

  Tensor tokens, sequences;
};

// `lengths` must be falling.
std::vector<Step> time_steps(std::span<const int> lengths);

// The indices of `lengths`, longest first. Equal lengths keep their order.
std::vector<int> longest_first(std::span<const int> lengths);

// What a decoder attends to. Sentences lie one after another, each in its original order, and are
// never copied for a hypothesis.
struct Memory {
  Var states;    // [source tokens, d]
  Var keys;      // [source tokens, k]: the part of the score that depends on the source alone
  Tensor spans;  // [sentences, 2] i32: first row and length
  int longest = 0;
  Var copy_keys;  // for a network that copies: Readout::keys
  Tensor copies;  // [source tokens, 1] i32, as in EncoderInput
};

}  // namespace regard
