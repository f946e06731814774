#pragma once

#include <span>

#include "data/text_corpus.h"

namespace regard {

// The sentences of --monolingual, each once, as targets with no sources. Those that are targets of
// `pairs` or of `valid`, which may be null, are left out. Refuses text in the sources' language.
TextCorpus read_monolingual(std::span<const PairSource> files, const TableOptions& options,
                            const TextCorpus& pairs, const TextCorpus* valid, Messages& messages);

}  // namespace regard
