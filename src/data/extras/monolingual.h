#pragma once

#include <span>

#include "data/text_corpus.h"

namespace regard {

enum class PlainSide { target, source };

// The sentences of --monolingual, each once, as that side of pairs whose other side is empty. Those
// that `pairs` or `valid`, which may be null, have there are left out. Refuses text in the other
// side's language.
TextCorpus read_monolingual(std::span<const PairSource> files, const TableOptions& options,
                            const TextCorpus& pairs, const TextCorpus* valid, Messages& messages,
                            PlainSide side = PlainSide::target);

}  // namespace regard
