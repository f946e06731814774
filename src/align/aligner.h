#pragma once

#include <span>
#include <vector>

#include "align/alignment.h"
#include "align/dictionary.h"
#include "model_file/model_file.h"

namespace regard {

// Finds where a model looks when it is made to write a given target. It must have attention.

struct AlignmentMethod {
  AlignmentOffset offset = AlignmentOffset::automatic;
  bool posterior = false;  // of the step that predicts a token, so with no offset
};

struct TokenizedPair {
  SourceTokens source;
  std::vector<Token> target;
  UnitMap source_units, target_units;
};

// Reads at most `most_tokens` of the source.
TokenizedPair tokenize_pair(const ModelFile& model, const InputPair& text, Units units,
                            int most_tokens);

// A pair with an empty side gets no rows.
std::vector<UnitAttention> find_attention(Backend& backend, const Network& network,
                                          std::span<const TokenizedPair> pairs,
                                          AlignmentMethod method, int batch_size);

// Links each target word of the pairs to the source word that the model attends to most, and keeps
// each source word's commonest link. Words are counted as spelt, so those outside the model's
// vocabularies, which are the ones that need an entry, get one too. The model has word tokens.
Dictionary derive_dictionary(Backend& backend, const ModelFile& model,
                             std::span<const InputPair> pairs, AlignmentOffset offset);

}  // namespace regard
