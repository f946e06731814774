#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "nn/cells.h"
#include "nn/encoder.h"

namespace regard {

struct EncoderShape {
  int vocabulary = 0;
  int embedding_size = 0;
  int layers = 1;
  CellShape cell;  // of one direction
  bool bidirectional = false;
  bool reverse_source = false;
  std::optional<int32_t> eos;  // as in SourceText
  double dropout = 0;          // on each layer's input
  int languages = 0;  // that may be asked for. Each has a vector, which is added to every embedding
  int condition_size = 0;  // of a vector for each sentence, which is read with each token

  int output_size() const { return (bidirectional ? 2 : 1) * cell.size; }
};

// Stacked recurrent layers over the source. With two directions, states are [forward; backward].
class RecurrentEncoder final : public Encoder {
 public:
  RecurrentEncoder(const Scope& scope, const EncoderShape& shape);

  EncoderOutput operator()(Context& cx, std::span<const EncoderInput> sentences) const override {
    return (*this)(cx, sentences, {});
  }
  // `condition` is [sentences, condition size], if that is not 0.
  EncoderOutput operator()(Context& cx, std::span<const EncoderInput> sentences,
                           Var condition) const;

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
