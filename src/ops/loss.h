#pragma once

#include "ops/context.h"

namespace regard {

// The cross-entropy of softmax(W x + b) against `targets`, as [rows, 2]: the negative
// log-likelihood, and the same with label smoothing. `b` may be null.
//
// When recording, this is where gradients start: it adds those of gradient_scale times the summed
// smoothed loss to x, W and b.
Tensor softmax_loss(Context& cx, Var x, const Weight& w, const Weight* b, Tensor targets,
                    CrossEntropy how);

}  // namespace regard
