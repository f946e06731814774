#pragma once

#include <functional>
#include <string>
#include <vector>

#include "data/text_corpus.h"
#include "pipeline/train_request.h"

namespace regard {

// What a fine-tuned model takes over from `base`. Refuses a request to change its shape.
Options inherited_settings(const TrainRequest& request, const ModelFile& base,
                           const std::string& path);

using PairVisitor = std::function<void(std::string_view, std::string_view)>;
// Visits every training pair. It may be called several times.
using ForEachPair = std::function<void(const PairVisitor&)>;

// A new model is made in these two steps. With a `base`, which may be null, it has that model's
// tokens and weights, and start values only for tokens that are new. `text` is the pairs or a
// sample.
void learn_tokenizers(ModelFile& model, const TrainSettings& settings, const TextCorpus& text,
                      const ForEachPair& pairs, const ModelFile* base,
                      std::vector<std::string>& notes);
void add_network(ModelFile& model, const TrainSettings& settings, const ModelFile* base,
                 std::vector<std::string>& notes);

}  // namespace regard
