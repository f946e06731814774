#pragma once

#include <string>
#include <vector>

#include "api/train_settings.h"
#include "tables/text_corpus.h"
#include "text/grid.h"

namespace regard {

// Up to three of the pairs, from all over the text.
TextCorpus pick_samples(const TextCorpus& text);

// The lines that training ends with: what the saved model makes of the samples, and the command to
// run next.
std::vector<std::string> first_look(Backend& backend, const std::string& model_path,
                                    const TextCorpus& samples, const Grids& grids);

}  // namespace regard
