#pragma once

#include <string>
#include <vector>

#include "data/text_corpus.h"
#include "io/feature_map.h"
#include "train/train_settings.h"

namespace regard {

// Up to three of the pairs, from all over the text.
TextCorpus pick_samples(const TextCorpus& text);

// The lines that training ends with: what the saved model makes of the samples, and the command to
// run next.
std::vector<std::string> sample_outputs(Backend& backend, const std::string& model_path,
                                        const TextCorpus& samples, const FeatureMaps& grids);

}  // namespace regard
