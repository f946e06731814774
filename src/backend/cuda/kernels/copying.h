#pragma once

#include "backend/cuda/kernels/rows.h"
#include "backend/cuda/kernels/softmax.h"
#include "tensor/kernels/copying.h"

namespace regard::cuda {

// The source sentence of one row.
struct CopyRow {
  REGARD_PORTABLE CopyRow(const CopyStep& step, int r)
      : first(at<int>(step.spans, at<int>(step.sentences, r), 0)),
        length(at<int>(step.spans, at<int>(step.sentences, r), 1)),
        copies(step.copies) {}

  REGARD_PORTABLE int column_of(int s) const { return at<int>(copies, first + s); }

  // Combines the values of all source positions that copy the same token into its column of `row`.
  // The thread of the first such position does it.
  template <class Join>
  REGARD_PORTABLE void fold_into(ThreadBlock block, float* row, const float* values,
                                 const Join& join) const {
    block.each(length, [&](int s) {
      const int column = column_of(s);
      if (column < 0) return;
      for (int earlier = 0; earlier < s; ++earlier) {
        if (column_of(earlier) == column) return;
      }
      float result = row[column];
      for (int i = s; i < length; ++i) {
        if (column_of(i) == column) result = join(result, values[i]);
      }
      row[column] = result;
    });
  }

  int first, length;
  Tensor copies;
};

inline void declare_inputs(const CopyStep& step, auto& uses) {
  uses.read(step.x.value, step.keys.value, step.copies, step.spans, step.sentences);
}

struct Merge {
  static constexpr int kCost = 8;

  Tensor logits;
  CopyStep step;

  constexpr int tasks() const { return logits.rows; }
  void declare(auto& uses) const { declare_inputs(step, uses.write(logits, step.probs)); }

  REGARD_PORTABLE void run(ThreadBlock block, int r) const {
    const CopyRow source(step, r);
    float* row = &at(logits, r);
    float* scores = &at(step.probs, r);
    block.each(logits.cols - step.vocabulary,
               [&](int c) { row[step.vocabulary + c] = static_cast<float>(kImpossible); });
    block.each_to_a_warp(source.length, [&](int s) {
      const float score = Warp().sum(step.x.cols(), [&](int c) {
        return at(step.x.value, r, c) * at(step.keys.value, source.first + s, c);
      });
      if (Warp().leads()) scores[s] = score;
    });
    block.sync();
    source.fold_into(block, row, scores, [](float a, float b) { return log_add(a, b); });
    block.sync();
    block.each(source.length, [&](int s) {
      scores[s] = source.column_of(s) < 0 ? 0 : expf(scores[s] - row[source.column_of(s)]);
    });
  }
};

// Leaves each score's gradient in `probs`.
struct MergeBackward {
  static constexpr int kCost = 8;

  Tensor dlogits;
  CopyStep step;

  constexpr int tasks() const { return dlogits.rows; }
  void declare(auto& uses) const {
    declare_inputs(step, uses.write(dlogits, step.probs, step.x.grad));
  }

  REGARD_PORTABLE void run(ThreadBlock block, int r) const {
    const CopyRow source(step, r);
    float* row = &at(dlogits, r);
    float* dscores = &at(step.probs, r);
    block.each(source.length, [&](int s) {
      if (source.column_of(s) >= 0) dscores[s] *= row[source.column_of(s)];
    });
    block.sync();
    source.fold_into(block, row, dscores, [](float a, float b) { return a - b; });
    block.each(step.x.cols(), [&](int c) {
      add_to(at(step.x.grad, r, c), OneThread().sum(source.length, [&](int s) {
        return dscores[s] * at(step.keys.value, source.first + s, c);
      }));
    });
  }
};

// Runs over x's elements. Many rows share a sentence, so the first of them adds for all.
struct CopyKeysBackward {
  static constexpr int kCost = 2;

  CopyStep step;
  Groups sentences;

  void declare(auto& uses) const {
    declare_inputs(step, uses.write(step.keys.grad).read(step.probs));
    sentences.declare_read(uses);
  }
  REGARD_PORTABLE void operator()(int r, int c) const {
    const int members = sentences.size_led_by(r);
    if (members == 0) return;
    const CopyRow source(step, r);
    for (int s = 0; s < source.length; ++s) {
      add_to(at(step.keys.grad, source.first + s, c), OneThread().sum(members, [&](int i) {
        const int row = sentences.member(r, i);
        return at(step.probs, row, s) * at(step.x.value, row, c);
      }));
    }
  }
};

}  // namespace regard::cuda
