#pragma once

#include "tensor/tensor.h"

namespace regard {

// A guide passes over a weight as small as this, whose reciprocal could overflow.
constexpr float kLeastGuidedWeight = 1e-30F;

// Vaswani et al. (2017), eq. 1, for each head: softmax(Q K^T / sqrt(d)) V. Head h has the h-th d
// columns of each matrix.
//
// Queries come in groups of any size, such as a sentence's tokens, and a group sees one span of
// keys. Nothing is padded, and no scores are kept: the backward pass computes them again.
struct HeadAttention {
  int heads = 1;
  bool causal = false;  // a group's i-th query sees only the keys up to its i-th
  int longest = 0;      // of the spans of keys

  Var queries;       // [rows, heads * d]
  Var keys, values;  // [any, heads * d]

  Tensor query_spans;  // [groups, 2] i32: a group's first query, and their number
  Tensor key_spans;    // [any, 2] i32: the same for keys
  // These three are [any, 1] i32. Where one is absent, each index stands for itself.
  Tensor sentences;   // each group's span of keys
  Tensor query_rows;  // each query's row
  Tensor key_rows;    // each key's row, which is its value's too

  Var output;  // out, shaped as the queries

  // Optional, and as in AttentionStep, for the mean of the heads' weights.
  Tensor weights;  // out, [rows, longest]
  Tensor extents;  // out, [rows, 2] i32
  Tensor dlog;     // [rows, longest]

  constexpr int groups() const { return query_spans.rows; }
  constexpr int head_size() const { return queries.cols() / heads; }
};

// One group of queries, and its keys.
struct HeadGroup {
  REGARD_PORTABLE HeadGroup(const HeadAttention& of, int group) : step(of) {
    const int span = look_up(of.sentences, group);
    first_query = of.query_spans.index(group, 0);
    queries = of.query_spans.index(group, 1);
    first_key = of.key_spans.index(span, 0);
    keys = of.key_spans.index(span, 1);
  }

  REGARD_PORTABLE int query_row(int i) const { return look_up(step.query_rows, first_query + i); }
  REGARD_PORTABLE int key_row(int j) const { return look_up(step.key_rows, first_key + j); }
  constexpr int keys_seen_by(int i) const { return step.causal ? i + 1 : keys; }
  constexpr int first_to_see(int j) const { return step.causal ? j : 0; }

  REGARD_PORTABLE static int look_up(const Tensor& table, int index) {
    return table ? table.index(index) : index;
  }

  const HeadAttention& step;
  int first_query = 0, queries = 0;
  int first_key = 0, keys = 0;
};

class HeadKernels {
 public:
  virtual ~HeadKernels() = default;

  virtual void attend(const HeadAttention& step) = 0;
  // Adds to the gradients of the queries, keys and values. No two groups may share a key.
  virtual void attend_backward(const HeadAttention& step) = 0;
};

}  // namespace regard
