#pragma once

#include <vector>

#include "regard/listener.h"
#include "regard/options.h"

namespace regard {

// The `evaluate` command: scores an output against its references.
std::vector<OptionInfo> evaluate_options();
void run_evaluate(const Options& options, Listener& listener);

}  // namespace regard
