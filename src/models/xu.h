#pragma once

#include "models/network.h"

namespace regard {

std::unique_ptr<Network> make_xu(const NetworkSettings& settings, VocabularySizes sizes);

}  // namespace regard
