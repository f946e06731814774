#pragma once

#include <vector>

#include "regard/listener.h"
#include "regard/options.h"

namespace regard {

std::vector<OptionInfo> align_options();
void run_align(const Options& options, Listener& listener);

}  // namespace regard
