#pragma once

#include "data/corpus.h"

namespace regard {

// Turns the parts' weights from the user's, which are relative, into how often an epoch has each
// pair. An epoch is as long as the sentences are many, so a weight changes no other setting.
void mix_parts(Corpus& corpus);

}  // namespace regard
