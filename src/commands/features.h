#pragma once

#include <vector>

#include "regard/listener.h"
#include "regard/options.h"

namespace regard {

std::vector<OptionInfo> features_options();
void run_features(const Options& options, Listener& listener);

}  // namespace regard
