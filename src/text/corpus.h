#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tables/text_corpus.h"
#include "text/codec.h"
#include "text/example.h"

namespace regard {

// Token sequences, without end marks, stored end to end.
class Sentences {
 public:
  size_t size() const { return offsets_.size() - 1; }
  size_t token_count() const { return tokens_.size(); }

  std::span<const Token> operator[](size_t i) const {
    return {tokens_.data() + offsets_[i], offsets_[i + 1] - offsets_[i]};
  }

  void push_back(std::span<const Token> sentence) {
    tokens_.insert(tokens_.end(), sentence.begin(), sentence.end());
    offsets_.push_back(tokens_.size());
  }

 private:
  std::vector<Token> tokens_;
  std::vector<size_t> offsets_{0};
};

struct Corpus {
  Sentences source, target, copies;
  Sentences links;                 // for every pair, or for none
  std::vector<const Grid*> grids;  // likewise

  size_t size() const { return source.size(); }
  Example operator[](size_t i) const {
    return {source[i],
            target[i],
            i,
            copies[i],
            links.size() > 0 ? links[i] : std::span<const int32_t>(),
            grids.empty() ? nullptr : grids[i]};
  }
  std::vector<Example> examples() const;

  void push_back(const Example& pair);
};

struct EncodedCorpus {
  Corpus corpus;
  std::vector<size_t> kept;  // each pair's index in the text
  std::string skipped;       // "", or like "3 with an empty side, 12 longer than --max-length 50"
};

// Skips pairs with a blank side, or with a side of more than `max_length` tokens (0: no limit).
// Refuses if no pair is left.
EncodedCorpus encode_corpus(const TextCorpus& text, const Codec& codec, int max_length);

// Gives the corpus the links that its text has between `units`, as links between tokens.
void encode_links(EncodedCorpus& encoded, const TextCorpus& text, const Codec& codec, Units units);

// Tells whether a resumed run has the same pairs in the same order. Equal on every machine.
uint64_t fingerprint(const Corpus& corpus);

}  // namespace regard
