#pragma once

#include <vector>

#include "regard/listener.h"
#include "regard/options.h"

namespace regard {

std::vector<OptionInfo> caption_options();
void run_caption(const Options& options, Listener& listener);

}  // namespace regard
