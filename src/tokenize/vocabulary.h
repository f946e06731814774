#pragma once

#include <memory>
#include <string_view>

#include "tokenize/tokenizer.h"

// Word and character tokens: text is split by a fixed rule, and each part is looked up in a list.

namespace regard {

// Orders the list by falling count, and ties by their bytes.
std::unique_ptr<Tokenizer> learn_vocabulary(const TokenizerPlan& plan,
                                            const ForEachLine& for_each_line);

// Null if `bytes` are not a saved vocabulary of this kind.
std::unique_ptr<Tokenizer> parse_vocabulary(TokenKind kind, std::string_view bytes);

// With the marks alone, for a side that has no text.
std::unique_ptr<Tokenizer> empty_vocabulary();

}  // namespace regard
