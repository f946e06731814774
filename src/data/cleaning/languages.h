#pragma once

#include <span>
#include <vector>

#include "data/cleaning/sentences.h"

// Both go by the words that the other side lacks, since a name or a placeholder is in no language.
namespace regard {

// Which pairs are, on this side, mostly in a script that few of the others are in.
std::vector<bool> find_other_scripts(std::span<const NumberedPair> pairs, int side,
                                     const WordIndex& index);

// Which pairs are, on this side, spelt as another language is. It knows no languages: it looks for
// a minority whose runs of letters differ from the rest's by more than a topic's do.
std::vector<bool> find_other_languages(std::span<const NumberedPair> pairs, int side,
                                       const WordIndex& index);

}  // namespace regard
