#pragma once

#include <vector>

#include "regard/listener.h"
#include "regard/options.h"

namespace regard {

std::vector<OptionInfo> translate_options();
void run_translate(const Options& options, Listener& listener);

}  // namespace regard
