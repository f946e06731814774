#pragma once

#include <vector>

#include "regard/listener.h"
#include "regard/options.h"

namespace regard {

std::vector<OptionInfo> info_options();
void run_info(const Options& options, Listener& listener);

}  // namespace regard
