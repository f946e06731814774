#pragma once

#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "search/constraints.h"
#include "tokenize/codec.h"

namespace regard {

// Makes the constraints of sentences that have one target tokeniser. It must outlive them. Threads
// may share one.
class SentenceConstraints {
 public:
  // For an output of `source` that starts with `prefix`. Its stand-ins are required only if the
  // search `can_point` at them.
  Constraints operator()(const Codec& codec, const SourceTokens& source, std::string_view prefix,
                         bool can_point) const;

 private:
  // Only a strict search needs these.
  struct Vocabulary {
    std::vector<Token> alike;
    std::vector<std::pair<Token, std::string>> with_signs;
  };
  const Vocabulary& vocabulary_of(const Tokenizer& target) const;

  mutable std::once_flag once_;
  mutable Vocabulary vocabulary_;
};

}  // namespace regard
