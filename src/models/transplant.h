#pragma once

#include "models/model.h"

namespace regard {

// Gives `grown` the weights of `base`, which is the same network with as many tokens or fewer. The
// rows of new tokens stay as they are.
void transplant_weights(ModelData& grown, const ModelData& base);

}  // namespace regard
