#pragma once

#include <algorithm>
#include <cmath>

#include "tensor/tensor.h"

namespace regard {

// How a query q and the key k of source position s become a score.
enum class Comparison {
  dot,       // q . k
  additive,  // v . tanh(q + k)
  slots,     // q[s]; in a local window, q[s - centre + D]
};

enum class WindowKind {
  global,     // every position
  monotonic,  // centred on the target position
  predicted,  // centred on p = S * sig(u), and weighted by a Gaussian around p
};

struct Window {
  WindowKind kind = WindowKind::global;
  int reach = 0;             // D, positions to either side of the centre
  bool renormalize = false;  // make the weights sum to 1 after the Gaussian

  constexpr double variance() const { return reach * (reach / 4.0); }  // sigma = D / 2
};

// One decoder step's attention, for all its rows. Only the rows of `keys` and `values` that fall
// in a window are read or written.
struct AttentionStep {
  Comparison comparison = Comparison::dot;
  Window window;
  int target_position = 0;

  Var query;         // [rows, k]
  Var keys;          // [source tokens, k]; absent for slots
  Var values;        // [source tokens, d]; they may have no gradient
  Tensor v;          // [1, k]; additive only
  Var u;             // [rows, 1]; predicted windows only
  Tensor spans;      // [sentences, 2] i32: each sentence's first row in `values`, and its length
  Tensor sentences;  // [rows, 1] i32: the sentence that each row attends to

  Var context;     // out, [rows, d]
  Tensor weights;  // out, [rows, width]: from the window's first position on, then zeros
  Tensor extents;  // out, [rows, 2] i32: the window's first position, and its size
  Tensor probs;    // out, [rows, width]: the softmax alone. May be `weights` unless predicted

  // [rows, width], for the backward pass: the gradient of each log-weight from auxiliary losses on
  // the attention itself.
  Tensor dlog;
};

// One row's attention window. Luong et al. (2015), section 3.2.
struct RowWindow {
  REGARD_PORTABLE RowWindow(const AttentionStep& step, int row) {
    const int sentence = step.sentences.index(row);
    length = step.spans.index(sentence, 1);
    int end = length;
    if (step.window.kind == WindowKind::global) {
      if (step.comparison == Comparison::slots) end = std::min(end, step.query.cols());
    } else {
      int centre = step.target_position;
      if (step.window.kind == WindowKind::predicted) {
        position = length / (1 + std::exp(-step.u.value.get(row, 0)));  // eq. 9
        centre = std::isnan(position) ? 0 : static_cast<int>(position);
      }
      centre = std::min(centre, length - 1);
      first = std::max(0, centre - step.window.reach);
      end = std::min(length, centre + step.window.reach + 1);
      first_slot = first - centre + step.window.reach;
    }
    size = end - first;
    first_row = step.spans.index(sentence, 0) + first;
  }

  // s - p, for the window's i-th position.
  constexpr double distance(int i) const { return first + i - position; }
  // dp / du. It grows with the length, and over thousands of steps the gradient that it feeds back
  // would overflow. So it is capped at its value for a long sentence.
  constexpr double slope() const {
    constexpr int kLongestSentence = 250;
    const double share = position / length;
    return (length < kLongestSentence ? length : kLongestSentence) * share * (1 - share);
  }

  int length = 0;       // of the sentence
  int first = 0;        // position
  int size = 0;         // positions in the window
  int first_row = 0;    // of `keys` and `values`
  int first_slot = 0;   // of the query, when it holds the scores
  double position = 0;  // p
};

// The fraction of row r's `positions` that equal its window's i-th position. -1 is padding.
REGARD_PORTABLE float share_of_positions(const Tensor& extents, const Tensor& positions, int r,
                                         int i) {
  if (i >= extents.index(r, 1)) return 0;
  float here = 0;
  float all = 0;
  for (int k = 0; k < positions.cols && positions.index(r, k) >= 0; ++k, ++all) {
    if (positions.index(r, k) == extents.index(r, 0) + i) ++here;
  }
  return here > 0 ? here / all : 0;
}

// Score, softmax, Gaussian and context in one pass.
class AttentionKernels {
 public:
  virtual ~AttentionKernels() = default;

  virtual void attend(const AttentionStep& step) = 0;
  // Adds to the gradients of query, keys, values and u, and writes each row's share of v's
  // gradient to dv [rows, k]. No two rows may attend to the same sentence.
  virtual void attend_backward(const AttentionStep& step, Tensor dv) = 0;
  // du += scale * (sig(u) - places), the gradient of their cross-entropy. All are [rows, 1].
  virtual void guide(Var u, Tensor places, double scale) = 0;
  // dlog -= scale * share_of_positions().
  virtual void guided_alignment_grad(Tensor dlog, Tensor extents, Tensor positions,
                                     double scale) = 0;
};

}  // namespace regard
