#pragma once

#include "ops/context.h"

namespace regard {

// W x + b for each row x: a Var for any use, or a PreActivation to feed exactly one activation.
// `b` may be null.
Var linear(Context& cx, Var x, const Weight& w, const Weight* b);
PreActivation weighted_sum(Context& cx, Var x, const Weight& w, const Weight* b);

// The same, where x's rows are the embeddings of `tokens`, so w.lookup may have them precomputed.
PreActivation weighted_sum_of_tokens(Context& cx, Var x, Tensor tokens, const Weight& w,
                                     const Weight* b);

// sum + W x, and sum + x. Both work in place.
PreActivation add_product(Context& cx, PreActivation sum, Var x, const Weight& w);
PreActivation add(Context& cx, PreActivation sum, Var x);

}  // namespace regard
