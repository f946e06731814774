#pragma once

#include <string>
#include <vector>

#include "model_file/model_file.h"

namespace regard {

// A few labelled lines that tell a person what kind of model this is.
std::vector<std::string> summarize(const ModelFile& model);

}  // namespace regard
