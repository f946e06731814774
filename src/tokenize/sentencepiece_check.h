#pragma once

#include <string_view>

namespace regard {

// SentencePiece trusts its models: it follows the table of a normaliser without looking at its
// bounds, and keeps matches in arrays of a fixed size. This reads a model's bytes before it does,
// and tells whether it will stay within them, and within the limits on pieces.
bool is_safe_sentencepiece_model(std::string_view bytes);

}  // namespace regard
