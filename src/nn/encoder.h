#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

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

  int output_size() const { return (bidirectional ? 2 : 1) * cell.size; }
};

struct EncoderOutput {
  Memory memory;                  // the top layer's states, with no keys yet
  std::vector<CellState> finals;  // by layer, [sentences, output size]: where each direction ended
};

// Stacked recurrent layers over the source. With two directions, states are [forward; backward].
class Encoder {
 public:
  Encoder(const Scope& scope, const EncoderShape& shape);

  // No sentence may be empty.
  EncoderOutput operator()(Context& cx, std::span<const Sequence> sentences) const;

  const EncoderShape& shape() const { return shape_; }

 private:
  struct Layer {
    Dropout dropout;
    std::unique_ptr<Cell> forward, backward;
  };

  EncoderShape shape_;
  Embedding embedding_;
  std::vector<Layer> layers_;
};

}  // namespace regard
