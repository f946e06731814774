#pragma once

#include "data/corpus.h"
#include "model_file/shortlist.h"

namespace regard {

// Empty if the target vocabulary is too small to gain, or if the list would miss too much of these
// targets. What an `earlier` list knows is kept beside the new.
Shortlist learn_shortlist(const Corpus& corpus, int source_size, int target_size,
                          const Shortlist& earlier = {});

}  // namespace regard
