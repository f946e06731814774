// The demo's program has this in the place of serve.cpp.

#include "base/fail.h"
#include "commands/commands.h"

namespace regard {
namespace {

[[noreturn]] std::vector<OptionInfo> refuse_to_serve() {
  refuse("the demo's program has no server; run scripts/build, and use build/bin/regard");
}

}  // namespace

const Command kServeCommand{"serve", "Answer HTTP requests, once scripts/build has been run", "",
                            refuse_to_serve, [](const Options&, Listener&) { refuse_to_serve(); }};

}  // namespace regard
