#pragma once

#include <vector>

#include "regard/listener.h"
#include "regard/options.h"

namespace regard {

std::vector<OptionInfo> dictionary_options();
void run_dictionary(const Options& options, Listener& listener);

}  // namespace regard
