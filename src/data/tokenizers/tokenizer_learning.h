#pragma once

#include <string>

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

// Learns a unigram model that can spell any text, from at most about 8 MiB of the lines. A size of
// 0 means 8,000. The size gives way, with a note, where the text cannot fill it or its alphabet
// does not fit. The result depends on the arguments and SentencePiece's version alone.
LearntTokenizer learn_subwords(int vocabulary_size, const ForEachLine& for_each_line);

// As grow_tokenizer.
std::unique_ptr<Tokenizer> grow_subwords(const Tokenizer& old, int vocabulary_size,
                                         const ForEachLine& for_each_line);

// Takes a user's model with its own normalisation, and notes how many lines that changes.
LearntTokenizer adopt_subwords(const std::string& path, const ForEachLine& for_each_line);

}  // namespace regard
