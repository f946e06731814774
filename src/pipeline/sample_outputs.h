#pragma once

#include <string>
#include <vector>

#include "data/text_corpus.h"
#include "engine/session.h"

namespace regard {

// Up to three of the pairs, from all over the text.
TextCorpus pick_samples(const TextCorpus& text);

// The lines that training ends with: what the model makes of the samples, and if it has a `path`,
// the command to run next.
std::vector<std::string> sample_outputs(const Session& session, const std::string& path,
                                        const TextCorpus& samples);

}  // namespace regard
