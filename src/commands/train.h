#pragma once

#include <vector>

#include "regard/listener.h"
#include "regard/options.h"

namespace regard {

std::vector<OptionInfo> train_options();
void run_train(const Options& options, Listener& listener);

}  // namespace regard
