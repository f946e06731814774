#pragma once

#include "commands/evaluate/test_files.h"

namespace regard {

// As read_test_set, for files of captions: each output is matched to its picture's references, in
// any order. `plain` puts both in lower case, without punctuation.
TestSet read_caption_set(const TestFiles& files, const TableOptions& options, bool plain,
                         Listener& listener);

}  // namespace regard
