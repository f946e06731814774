#pragma once

#include <string>
#include <vector>

#include "api/train_settings.h"
#include "tables/text_corpus.h"

namespace regard {

// What a fine-tuned model takes over from `base`. Refuses a request to change its shape.
Options inherited_settings(const TrainRequest& request, const Model& base, const std::string& path);

// A model with tokenisers learnt from `text`, and start values. With a `base`, which may be null,
// it has that model's tokens and weights, and start values only for tokens that are new.
Model new_model(const TrainSettings& settings, const TextCorpus& text, const Model* base,
                std::vector<std::string>& notes);

}  // namespace regard
