#pragma once

#include <functional>
#include <string>
#include <vector>

#include "api/train_request.h"
#include "tables/text_corpus.h"

namespace regard {

// What a fine-tuned model takes over from `base`. Refuses a request to change its shape.
Options inherited_settings(const TrainRequest& request, const ModelData& base,
                           const std::string& path);

using PairVisitor = std::function<void(std::string_view, std::string_view)>;
// Visits every training pair. It may be called several times.
using ForEachPair = std::function<void(const PairVisitor&)>;

// A new model is made in these two steps. With a `base`, which may be null, it has that model's
// tokens and weights, and start values only for tokens that are new. `text` is the pairs or a
// sample.
void learn_tokenizers(ModelData& model, const TrainSettings& settings, const TextCorpus& text,
                      const ForEachPair& pairs, const ModelData* base,
                      std::vector<std::string>& notes);
void add_network(ModelData& model, const TrainSettings& settings, const ModelData* base,
                 std::vector<std::string>& notes);

}  // namespace regard
