#pragma once

#include <functional>
#include <string>
#include <vector>

#include "autoconfig/train_settings.h"
#include "data/corpus.h"

namespace regard {

using PairVisitor = std::function<void(const Input&, std::string_view)>;
// Visits every training pair. It may be called several times.
using ForEachPair = std::function<void(const PairVisitor&)>;

// A new model is made in these steps. With a `base`, which may be null, it has that model's
// tokens and weights, and start values only for tokens that are new. `text` is the pairs or a
// sample.
void learn_tokenizers(ModelFile& model, const TrainSettings& settings, const TextCorpus& text,
                      const ForEachPair& pairs, const ModelFile* base,
                      std::vector<std::string>& notes);
void add_network(ModelFile& model, const TrainSettings& settings, const ModelFile* base,
                 std::vector<std::string>& notes);

// Its defaults for search, and its shortlist. `is_mapped` says that the corpus may be huge.
void add_search(ModelFile& model, const TrainSpec& spec, const Corpus& corpus, bool is_mapped,
                const ModelFile* base, Messages& messages);

}  // namespace regard
