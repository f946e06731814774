#pragma once

#include <functional>
#include <span>
#include <vector>

#include "data/cleaning/cleaning.h"
#include "data/cleaning/sentences.h"

namespace regard {

// The links of each pair. `bitext` numbered their words, and has no pairs yet.
std::vector<Links> learn_links(std::span<const NumberedPair> pairs, Bitext& bitext,
                               const Workers* workers, Listener& listener);

// For each pair: whether its sides are unrelated, or one is cut short or is in unknown words. It
// learns what those look like in this corpus from pairs that it spoils itself, as Bicleaner does
// (Sánchez-Cartagena et al., 2018).
std::vector<Flaw> find_mismatches(std::span<const NumberedPair> pairs, std::span<const Links> links,
                                  const TextCorpus& text, Bitext& bitext, const Workers* workers);

}  // namespace regard
