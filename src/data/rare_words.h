#pragma once

#include "faithful/conventions.h"

namespace regard {

// A network needs to see a word many times, and an aligner once or twice (Luong, Sutskever et al.,
// 2015). This gives each rare source word the target word that the pairs link it to, if they agree.
void translate_rare_words(Conventions& conventions, const ForEachTextPair& pairs);

}  // namespace regard
