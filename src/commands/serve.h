#pragma once

#include <vector>

#include "regard/listener.h"
#include "regard/options.h"

namespace regard {

std::vector<OptionInfo> serve_options();
// Writes the server's address once it is ready, and returns after the listener asks it to stop.
void run_serve(const Options& options, Listener& listener);

}  // namespace regard
