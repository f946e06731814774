#pragma once

#include "faithful/conventions.h"
#include "tensor/backend.h"

namespace regard {

// Gives each source word the target word that the pairs link it to, if they agree. That is how rare
// ones are translated: a network needs to see a word many times, and an aligner once or twice.
void learn_word_translations(Conventions& conventions, const ForEachTextPair& pairs,
                             const WordList& known_before = {}, const Workers* workers = nullptr);

}  // namespace regard
