#pragma once

#include <vector>

#include "regard/listener.h"
#include "regard/options.h"

namespace regard {

std::vector<OptionInfo> score_options();
void run_score(const Options& options, Listener& listener);

}  // namespace regard
