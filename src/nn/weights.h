#pragma once

#include <deque>
#include <string>
#include <vector>

#include "ops/weight.h"
#include "tensor/backend.h"
#include "tensor/buffer.h"

namespace regard {

// One row of reals that starts as zeros on the host, and owns its memory.
class Block {
 public:
  Block() = default;
  Block(int size, DType type);

  Tensor tensor() const { return tensor_; }
  // The host's copy, brought up to date.
  std::span<std::byte> fetch() const;
  // Unless `device` is null, tensor() lies there from now on, with the values of the host's copy.
  void send_to(Device* device);

 private:
  Buffer host_, on_device_;
  Tensor tensor_;
};

// A model's weights. Layers declare theirs first, and memory comes afterwards, so a file's shapes
// can be checked before any is taken. Values lie in one block and gradients in another, which makes
// clipping and the optimiser one pass each.
class Weights {
 public:
  const Weight& declare(std::string name, Role role, int rows, int cols);

  // Notes that W e + b will be wanted for embeddings e of this table. `b` may be null.
  void declare_lookup(const Weight& table, const Weight& w, const Weight* b);
  // Before the values have memory: this weight's will be int8.
  void hold_as_int8(const Weight& weight);

  const std::deque<Weight>& all() const { return weights_; }
  size_t count() const;
  // Reals in a block, with the gaps that align each weight.
  size_t block_size() const;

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
  // Once the values are packed and final: works out the lookups for the commonest tokens.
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
