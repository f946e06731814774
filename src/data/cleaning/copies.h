#pragma once

#include <span>
#include <vector>

#include "data/cleaning/sentences.h"
#include "data/text_corpus.h"

namespace regard {

// Which pairs have a target that copies its source, though the other pairs translate such words.
// So "Firefox Lockwise" may stand on both sides, and "Next page" may not.
std::vector<bool> find_untranslated(std::span<const NumberedPair> pairs, const TextCorpus& text,
                                    const WordIndex& index);

}  // namespace regard
