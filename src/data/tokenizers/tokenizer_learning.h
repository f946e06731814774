#pragma once

#include "tokenize/tokenizer.h"

namespace regard {

struct LearntTokenizer {
  std::unique_ptr<Tokenizer> tokenizer;
  std::vector<std::string> notes;  // for the user: where the result departs from the plan
};

LearntTokenizer learn_tokenizer(const TokenizerPlan& plan, const ForEachLine& for_each_line);

// `old` with further tokens for what it lacks of these lines. Its own tokens keep their numbers.
// Subwords gain only pieces with a new character, so that known text is split as before.
std::unique_ptr<Tokenizer> grow_tokenizer(const Tokenizer& old, const TokenizerPlan& plan,
                                          const ForEachLine& for_each_line);

}  // namespace regard
