#pragma once

#include <string_view>

#include "base/text_map.h"
#include "data/text_corpus.h"

namespace regard {

// Tells which side of some pairs a text is like, by the words that only one side has.
class SideWords {
 public:
  explicit SideWords(const TextCorpus& pairs);

  // The words of the text that only sources have, and those that only targets have.
  struct Votes {
    void add(Votes more) {
      source += more.source;
      target += more.target;
    }
    Votes reversed() const { return {target, source}; }
    bool surely_source() const { return source >= 10 && source > 4 * target; }

    int64_t source = 0, target = 0;
  };
  Votes count(std::string_view text) const;

 private:
  TextMap<Votes> words_;
};

}  // namespace regard
