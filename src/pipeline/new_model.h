#pragma once

#include <span>
#include <string>
#include <vector>

#include "pipeline/training_data.h"

// A new model is made in these steps. With a `base`, which may be null, it has that model's tokens
// and weights, and start values only for what is new.
namespace regard {

// What the `base` knows of one of the model's directions, or null.
const ModelFile* earlier_direction(const ModelFile* base, const ModelFile& model,
                                   const ModelFile& direction);

// `pairs` has those of each direction. `data` has them too, or a sample.
void learn_tokenizers(ModelFile& model, const TrainSettings& settings, const TrainingData& data,
                      std::span<const ForEachPair> pairs, const ModelFile* base,
                      const Workers* workers, std::vector<std::string>& notes);
void add_network(ModelFile& model, const TrainSettings& settings, const ModelFile* base,
                 std::vector<std::string>& notes);

// Its defaults for search, and its shortlists. `is_mapped` says that the corpus may be huge.
void add_search(ModelFile& model, const TrainSpec& spec, const Corpus& corpus, bool is_mapped,
                const ModelFile* base, Messages& messages);

}  // namespace regard
