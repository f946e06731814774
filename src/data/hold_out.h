#pragma once

#include <cstddef>
#include <vector>

#include "data/text_corpus.h"

// Two pairs share a source if its text is the same but for case, spacing and feature tags.
namespace regard {

// Indices into the text, rising.
struct Split {
  std::vector<size_t> kept, held_out;
};

// Holds out whole sources until that is `pairs` pairs or more, but never the last source. One
// that would far overshoot is passed over, if there is another. Which ones depends on their text
// alone: not on the seed, nor on the order of the rows.
Split hold_out(const TextCorpus& text, size_t pairs);

// The same for pairs that share a source.
uint64_t source_key(std::string_view source, bool tagged);

size_t count_sources(const TextCorpus& text);

// How many pairs of `valid` have a source, with the same tags, that `train` has too.
size_t count_overlap(const TextCorpus& train, const TextCorpus& valid);

}  // namespace regard
