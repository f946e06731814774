#pragma once

#include <vector>

#include "regard/listener.h"
#include "regard/options.h"

namespace regard {

std::vector<OptionInfo> quantize_options();
void run_quantize(const Options& options, Listener& listener);

}  // namespace regard
