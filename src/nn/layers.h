#pragma once

#include "nn/weights.h"
#include "ops/activations.h"
#include "ops/linear.h"
#include "ops/rows.h"

namespace regard {

enum class Bias : bool { no, yes };

// W x, or W x + b.
class Linear {
 public:
  Linear(const Scope& scope, int inputs, int outputs, Bias bias, Role role = Role::matrix)
      : w_(&(scope / "weight").weight(role, outputs, inputs)),
        b_(bias == Bias::yes ? &(scope / "bias").weight(Role::bias, 1, outputs) : nullptr) {}

  Var operator()(Context& cx, Var x) const { return linear(cx, x, *w_, b_); }
  PreActivation sum(Context& cx, Var x) const { return weighted_sum(cx, x, *w_, b_); }
  // For a layer fed embeddings: a loaded model precomputes W e + b by token. `tokens` is optional.
  void reads(const Scope& scope, const Weight& table) const {
    scope.weights().declare_lookup(table, *w_, b_);
  }
  PreActivation sum(Context& cx, Var x, Tensor tokens) const {
    return weighted_sum_of_tokens(cx, x, tokens, *w_, b_);
  }
  // Only for a layer with no bias: the pre-activation that it adds to has one already.
  PreActivation add_to(Context& cx, PreActivation sum, Var x) const {
    assert(b_ == nullptr);
    return add_product(cx, sum, x, *w_);
  }

 private:
  const Weight* w_;
  const Weight* b_;
};

class Embedding {
 public:
  Embedding(const Scope& scope, int vocabulary, int size, Role role = Role::embedding)
      : table_(&(scope / "weight").weight(role, vocabulary, size)) {}

  Var operator()(Context& cx, Tensor tokens) const { return embed(cx, *table_, tokens); }

  const Weight& table() const { return *table_; }

 private:
  const Weight* table_;
};

// Layer normalisation of a pre-activation, or the identity if it is not `wanted`.
class Norm {
 public:
  Norm(const Scope& scope, int size, bool wanted)
      : gain_(wanted ? &(scope / "gain").weight(Role::gain, 1, size) : nullptr),
        bias_(wanted ? &(scope / "bias").weight(Role::bias, 1, size) : nullptr) {}

  PreActivation operator()(Context& cx, PreActivation u) const {
    return gain_ != nullptr ? normalize(cx, u, *gain_, *bias_) : u;
  }
  // Of a Var or a PreActivation, for any use. Only for one that is wanted.
  Var of(Context& cx, auto x) const { return normalized(cx, x, *gain_, *bias_); }

 private:
  const Weight* gain_;
  const Weight* bias_;
};

// The scope's name seeds the masks, so they differ from those of every other dropout in the model.
class Dropout {
 public:
  Dropout(const Scope& scope, double rate)
      : rate_(rate), site_(Random(0).at(scope.name()).bits()) {}

  template <class Rows>
  Rows operator()(Context& cx, Rows x, Tensor row_seeds) const {
    return dropout(cx, x, rate_, site_, row_seeds);
  }

 private:
  double rate_;
  uint64_t site_;
};

}  // namespace regard
