#pragma once

#include "model_file/model_file.h"

namespace regard {

// Gives `grown` the weights of `base`, which is the same network with as many tokens or fewer. The
// rows of new tokens stay as they are.
void transplant_weights(ModelFile& grown, const ModelFile& base);

}  // namespace regard
