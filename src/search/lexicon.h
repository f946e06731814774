#pragma once

#include "models/model.h"
#include "search/search_settings.h"
#include "text/corpus.h"
#include "text/dictionary.h"

namespace regard {

// Links each target word of the pairs to the source word that the model attends to most, and keeps
// each source word's commonest link. Words are counted as spelt, so those outside the model's
// vocabularies, which are the ones that need an entry, get one too. The model has word tokens and
// attention.
Dictionary derive_dictionary(Backend& backend, const ModelData& model, const TextCorpus& pairs,
                             const EncodedCorpus& encoded, AlignmentOffset offset);

}  // namespace regard
