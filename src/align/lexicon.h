#pragma once

#include "align/alignment.h"
#include "align/dictionary.h"
#include "model_file/model_file.h"

namespace regard {

// Links each target word of the pairs to the source word that the model attends to most, and keeps
// each source word's commonest link. Words are counted as spelt, so those outside the model's
// vocabularies, which are the ones that need an entry, get one too. The model has word tokens and
// attention.
Dictionary derive_dictionary(Backend& backend, const ModelFile& model,
                             std::span<const InputPair> pairs, AlignmentOffset offset);

}  // namespace regard
