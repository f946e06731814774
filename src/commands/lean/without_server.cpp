// The demo's program has this in the place of serve.cpp.

#include "base/fail.h"
#include "commands/serve.h"

namespace regard {
namespace {

[[noreturn]] void refuse_to_serve() {
  refuse("the demo's program has no server; run scripts/build, and use build/bin/regard");
}

}  // namespace

std::vector<OptionInfo> serve_options() { refuse_to_serve(); }

void run_serve(const Options& /*options*/, Listener& /*listener*/) { refuse_to_serve(); }

}  // namespace regard
