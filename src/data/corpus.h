#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "data/text_corpus.h"
#include "model_file/model_file.h"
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
  // A run of pairs. Its label's weight is how often an epoch has each of them.
  struct Part {
    size_t first = 0;
    CorpusLabel label;
    int language = 0;  // as in Example
  };

  Sentences source, target, copies;
  Sentences links;                          // for every pair, or for none
  std::vector<const FeatureMap*> pictures;  // likewise
  std::vector<Part> parts{1};

  size_t size() const { return source.size(); }
  const Part& part_of(size_t i) const {
    return *(std::ranges::upper_bound(parts, i, {}, &Part::first) - 1);
  }
  size_t size_of_part(size_t p) const {
    return (p + 1 < parts.size() ? parts[p + 1].first : size()) - parts[p].first;
  }
  // The pairs that are pushed from here on are of it.
  void begin_part(const CorpusLabel& label, int language);
  Example operator[](size_t i) const {
    return {source[i],
            target[i],
            i,
            copies[i],
            links.size() > 0 ? links[i] : std::span<const int32_t>(),
            pictures.empty() ? nullptr : pictures[i],
            part_of(i).language};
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
  explicit PairEncoder(int max_length) : max_length_(max_length) {}

  // The example lasts until the next call.
  std::optional<Example> operator()(const Codec& codec, const Input& source,
                                    std::string_view target);
  // At the end, as in EncodedCorpus. Refuses if no pair of `corpus` is left.
  std::string skipped(const std::string& corpus) const;

 private:
  size_t max_length_;
  SourceTokens source_;
  std::vector<Token> target_;
  size_t kept_ = 0, empty_ = 0, too_long_ = 0;
  size_t shortest_too_long_ = std::numeric_limits<size_t>::max();
};

EncodedCorpus encode_corpus(const TextCorpus& text, const Codec& codec, int max_length);
// Each pair as the model's direction for its languages reads it.
EncodedCorpus encode_corpus(const TextCorpus& text, const ModelFile& model, int max_length);

// Gives the corpus the links that its text has between `units`, as links between tokens.
void encode_links(EncodedCorpus& encoded, const TextCorpus& text, const ModelFile& model,
                  Units units);

// Tells whether a resumed run has the same pairs in the same order. Equal on every machine.
uint64_t fingerprint(const Corpus& corpus);

}  // namespace regard
