#pragma once

#include <string>
#include <vector>

#include "models/model.h"

namespace regard {

// A few labelled lines that tell a person what kind of model this is.
std::vector<std::string> summarize(const ModelData& model);

}  // namespace regard
