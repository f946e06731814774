#pragma once

#include <vector>

#include "regard/listener.h"
#include "regard/options.h"

namespace regard {

std::vector<OptionInfo> average_options();
void run_average(const Options& options, Listener& listener);

}  // namespace regard
