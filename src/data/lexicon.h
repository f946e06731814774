#pragma once

#include "align/dictionary.h"
#include "data/corpus.h"
#include "model_file/model_file.h"
#include "search/search_settings.h"

namespace regard {

// Links each target word of the pairs to the source word that the model attends to most, and keeps
// each source word's commonest link. Words are counted as spelt, so those outside the model's
// vocabularies, which are the ones that need an entry, get one too. The model has word tokens and
// attention.
Dictionary derive_dictionary(Backend& backend, const ModelFile& model, const TextCorpus& pairs,
                             const EncodedCorpus& encoded, AlignmentOffset offset);

}  // namespace regard
