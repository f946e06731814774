#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "nn/sequences.h"
#include "ops/activations.h"

namespace regard {

// The sentences concatenated, which is the layout of an encoder's output.
struct SourceText {
  // An `eos` is appended to each, and attended to like any token.
  SourceText(std::span<const EncoderInput> sentences, std::optional<int32_t> eos);

  // Of `states`, which has a row for each token. It has no keys yet.
  Memory memory(Context& cx, Var states) const;

  std::vector<int32_t> tokens, copies, languages, positions, seeds;  // for each row
  std::vector<int32_t> spans;                                        // as in Memory
  std::vector<int> lengths;
};

struct EncoderOutput {
  Memory memory;                  // the top layer's states, with no keys yet
  std::vector<CellState> finals;  // by layer, [sentences, output size]: where each direction ended
  std::vector<HeadAttention> heads;  // by layer, if it has self-attention

  // What a decoder's layer starts from. Stacks of two depths are paired from the top down, and a
  // deeper decoder's lowest layers all take the encoder's first.
  const CellState& final_for(int layer, int decoder_layers) const {
    return finals[std::max<ptrdiff_t>(0, std::ssize(finals) - decoder_layers + layer)];
  }
};

// Gives each source token a state. Any encoder can stand under any decoder of sentences.
class Encoder {
 public:
  virtual ~Encoder() = default;

  // No sentence may be empty.
  virtual EncoderOutput operator()(Context& cx, std::span<const EncoderInput> sentences) const = 0;
};

}  // namespace regard
