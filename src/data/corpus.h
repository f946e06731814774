#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "data/text_corpus.h"
#include "models/example.h"
#include "tokenize/codec.h"

namespace regard {

// Token sequences, without EOS tokens, stored end to end.
class Sentences {
 public:
  Sentences() = default;
  // A view of memory that `owner` keeps, which cannot be added to.
  Sentences(std::span<const Token> tokens, std::span<const uint64_t> offsets,
            std::shared_ptr<const void> owner)
      : mapped_tokens_(tokens), mapped_offsets_(offsets), owner_(std::move(owner)) {}

  size_t size() const { return offsets().size() - 1; }
  size_t token_count() const { return tokens().size(); }

  std::span<const Token> operator[](size_t i) const {
    return tokens().subspan(offsets()[i], offsets()[i + 1] - offsets()[i]);
  }

  void push_back(std::span<const Token> sentence) {
    tokens_.insert(tokens_.end(), sentence.begin(), sentence.end());
    offsets_.push_back(tokens_.size());
  }

 private:
  std::span<const Token> tokens() const { return owner_ ? mapped_tokens_ : tokens_; }
  std::span<const uint64_t> offsets() const { return owner_ ? mapped_offsets_ : offsets_; }

  std::vector<Token> tokens_;
  std::vector<uint64_t> offsets_{0};
  std::span<const Token> mapped_tokens_;
  std::span<const uint64_t> mapped_offsets_;
  std::shared_ptr<const void> owner_;
};

struct Corpus {
  Sentences source, target, copies;
  Sentences links;                          // for every pair, or for none
  std::vector<const FeatureMap*> pictures;  // likewise

  size_t size() const { return source.size(); }
  Example operator[](size_t i) const {
    return {source[i],
            target[i],
            i,
            copies[i],
            links.size() > 0 ? links[i] : std::span<const int32_t>(),
            pictures.empty() ? nullptr : pictures[i]};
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
class PairEncoder {
 public:
  PairEncoder(const Codec& codec, int max_length) : codec_(codec), max_length_(max_length) {}

  // The example lasts until the next call.
  std::optional<Example> operator()(const Input& source, std::string_view target);
  // At the end, as in EncodedCorpus. Refuses if no pair of `corpus` is left.
  std::string skipped(const std::string& corpus) const;

 private:
  Codec codec_;
  size_t max_length_;
  SourceTokens source_;
  std::vector<Token> target_;
  size_t kept_ = 0, empty_ = 0, too_long_ = 0;
  size_t shortest_too_long_ = std::numeric_limits<size_t>::max();
};

EncodedCorpus encode_corpus(const TextCorpus& text, const Codec& codec, int max_length);

// Gives the corpus the links that its text has between `units`, as links between tokens.
void encode_links(EncodedCorpus& encoded, const TextCorpus& text, const Codec& codec, Units units);

// Tells whether a resumed run has the same pairs in the same order. Equal on every machine.
uint64_t fingerprint(const Corpus& corpus);

}  // namespace regard
