#pragma once

#include <span>
#include <vector>

#include "engine/line_translator.h"

namespace regard {

// What a LineTranslator needs for translate_paragraphs. Attention costs time, so it is kept only
// if there are codes to place.
SearchSettings for_paragraphs(SearchSettings settings, std::span<const Input> inputs,
                              bool has_attention);

// Translates a document's segments, which have codes for their markup. The network reads the plain
// text, so that markup changes no word, and its attention says where each code goes. Each result
// has one output.
std::vector<Translation> translate_paragraphs(LineTranslator& translator,
                                              std::span<const Input> inputs);

}  // namespace regard
