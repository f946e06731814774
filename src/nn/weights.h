#pragma once

#include <deque>
#include <string>
#include <vector>

#include "ops/weight.h"
#include "tensor/backend.h"
#include "tensor/buffer.h"

namespace regard {

// A flat buffer that owns its memory, and starts as zeros on the host.
class Block {
 public:
  Block() = default;
  Block(int size, DType type);

  Tensor tensor() const { return tensor_; }
  // The host's copy, brought up to date.
  std::span<std::byte> fetch() const;
  // Moves the values from the host to `device`, unless it is null. tensor() then points there.
  void send_to(Device* device);

 private:
  Buffer host_, on_device_;
  Tensor tensor_;
};

// A model's weights. Layers declare theirs first, and memory comes afterwards, so a file's shapes
// can be checked before allocating. Values lie in one block and gradients in another, which makes
// clipping and the optimiser one pass each.
class Weights {
 public:
  const Weight& declare(std::string name, Role role, int rows, int cols);

  // Asks for W e + b to be precomputed for the embeddings e of this table. `b` may be null.
  void declare_lookup(const Weight& table, const Weight& w, const Weight* b);
  bool reads_tied_table(const Weight& w) const;
  // Marks a weight to be stored as int8. Call before allocate_values().
  void hold_as_int8(const Weight& weight);

  const std::deque<Weight>& all() const { return weights_; }
  size_t count() const;
  // The number of values in a block, with the padding that aligns each weight.
  size_t block_size() const;
  static size_t aligned_size(const Weight& weight);

  void allocate_values(DType type);
  void allocate_gradients();
  Tensor values() const { return values_.tensor(); }
  Tensor gradients() const { return gradients_.tensor(); }

  std::span<std::byte> fetch_values() const { return values_.fetch(); }
  // One weight's part of a block that is laid out as the values are.
  std::span<std::byte> part_of(std::span<std::byte> block, const Weight& weight) const;

  // Call after the values change. Packs for the backward pass too if there are gradients. The first
  // call moves the weights to the back end's device, if it has one.
  void pack(Backend& backend);
  // Precomputes W e + b for the commonest tokens. Call once the values are packed and final.
  void fill_lookups(Backend& backend);

 private:
  struct Lookup {
    const Weight* table;
    Weight* w;
    const Weight* b;
    Buffer memory;
  };

  Weight& own(const Weight& weight);
  Block make_block(DType type) const;
  void lay_out(Tensor Weight::*view, const Block& block);

  std::deque<Weight> weights_;
  Block values_, gradients_;
  std::vector<Lookup> lookups_;
};

// The part of a model's weights under one dotted name, such as "decoder.0".
class Scope {
 public:
  explicit Scope(Weights& weights) : weights_(&weights) {}

  Scope operator/(const std::string& part) const {
    Scope inner = *this;
    inner.name_ += name_.empty() ? part : "." + part;
    return inner;
  }
  Scope operator/(int index) const { return *this / std::to_string(index); }

  const std::string& name() const { return name_; }
  Weights& weights() const { return *weights_; }
  const Weight& weight(Role role, int rows, int cols) const {
    return weights_->declare(name_, role, rows, cols);
  }

 private:
  Weights* weights_;
  std::string name_;
};

}  // namespace regard
