#pragma once

#include "commands/evaluate/test_files.h"
#include "data/link_file.h"

namespace regard {

// As read_test_set, for files of links. They become Pharaoh lines that count from 0. `origin` is
// that of the reference.
TestSet read_link_set(const TestFiles& files, LinkOrigin origin, const ReadOptions& options,
                      Listener& listener);

}  // namespace regard
