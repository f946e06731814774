#pragma once

#include <span>

#include "ops/context.h"

namespace regard {

// Some rows of an output layer W x + b, as a layer of their own.
class VocabSubset {
 public:
  // Output i is that of row rows[i], or 0 if that is negative, plus offsets[i]. When recording, its
  // gradients go back to those rows. `b` may be null. It lasts for the context's pass.
  void select(Context& cx, const Weight& w, const Weight* b, std::span<const int32_t> rows,
              std::span<const double> offsets);

  const Weight& w() const { return w_; }
  const Weight& b() const { return b_; }

 private:
  Weight w_, b_;
};

}  // namespace regard
