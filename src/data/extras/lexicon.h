#pragma once

#include <span>

#include "data/text_corpus.h"
#include "faithful/conventions.h"

namespace regard {

// The entries of --lexicon, with a pair for each translation of a word. `pairs` are the sentences
// that they go with.
TextCorpus read_lexicons(std::span<const PairSource> files, const TableOptions& options,
                         const TextCorpus& pairs, Messages& messages);

// Gives their first translations to the words that the sentences lack, or have too seldom to show
// one. Such a word is then looked up, and not left to the network.
void add_entries(Conventions& conventions, const TextCorpus& entries);

}  // namespace regard
