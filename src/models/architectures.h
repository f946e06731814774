#pragma once

#include "models/network.h"

namespace regard {

// Each is defined in the file of its name.
std::unique_ptr<Network> make_luong(const NetworkSettings& settings, VocabularySizes sizes);

std::unique_ptr<Network> make_bahdanau(const NetworkSettings& settings, VocabularySizes sizes);

std::unique_ptr<Network> make_xu(const NetworkSettings& settings, VocabularySizes sizes);

}  // namespace regard
