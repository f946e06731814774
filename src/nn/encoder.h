#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <algorithm>
#include "nn/cells.h"
#include "nn/sequences.h"

namespace regard {

struct EncoderShape {
  int vocabulary = 0;
  int embedding_size = 0;
  int layers = 1;
  CellShape cell;  // of one direction
  bool bidirectional = false;
  bool reverse_source = false;
  std::optional<int32_t> eos;  // appended to the source, and attended to like any token
  double dropout = 0;          // on each layer's input
  int languages = 0;  // that may be asked for. Each has a vector, which is added to every embedding
  int condition_size = 0;  // of a vector for each sentence, which is read with each token

  int output_size() const { return (bidirectional ? 2 : 1) * cell.size; }
};

struct EncoderOutput {
  Memory memory;                  // the top layer's states, with no keys yet
  std::vector<CellState> finals;  // by layer, [sentences, output size]: where each direction ended

  // What a decoder's layer starts from. Stacks of two depths are paired from the top down, and a
  // deeper decoder's lowest layers all take the encoder's first.
  const CellState& final_for(int layer, int decoder_layers) const {
    return finals[std::max<ptrdiff_t>(0, std::ssize(finals) - decoder_layers + layer)];
  }
};

// Stacked recurrent layers over the source. With two directions, states are [forward; backward].
class Encoder {
 public:
  Encoder(const Scope& scope, const EncoderShape& shape);

  // No sentence may be empty. `condition` is [sentences, condition size], if that is not 0.
  EncoderOutput operator()(Context& cx, std::span<const EncoderInput> sentences,
                           Var condition = {}) const;

  const EncoderShape& shape() const { return shape_; }

 private:
  struct Layer {
    Dropout dropout;
    std::unique_ptr<Cell> forward, backward;
  };

  EncoderShape shape_;
  Embedding embedding_;
  std::optional<Embedding> languages_;
  std::vector<Layer> layers_;
};

}  // namespace regard
