#pragma once

#include <vector>

#include "regard/listener.h"
#include "regard/options.h"

namespace regard {

std::vector<OptionInfo> report_options();
void run_report(const Options& options, Listener& listener);

}  // namespace regard
