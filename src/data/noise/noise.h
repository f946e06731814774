#pragma once

#include <array>
#include <optional>
#include <vector>

#include "base/random.h"
#include "data/corpus.h"
#include "data/noise/made_up_names.h"
#include "tokenize/codec.h"

namespace regard {

struct NoiseRates {
  double splitting = 0;  // of subwords
  double hiding = 0;     // of the tokens that a pair's two sides share, if the network copies
  double stems = 0;      // of the pairs, which get made-up stems
};

// Varies training pairs each time that they are met.
//
// Splitting replaces a subword by two smaller ones, and so on down, as BPE-dropout does (Provilkov
// et al., 2020). Hiding makes a token unknown on both sides, so that only a copy can write it: that
// is how a network learns what to do with a letter or name that it has never seen.
class Noise {
 public:
  Noise(const Codec& codec, const NoiseRates& rates);

  bool is_silent() const { return rates_.splitting == 0 && rates_.hiding == 0; }
  // Appends a variant of the pair, which depends on the pair and `random` alone.
  void vary(const Example& pair, Random random, Corpus& varied) const;

 private:
  // One side's subwords, by token.
  struct Piece {
    std::array<Token, 2> halves{};  // EOS if it cannot be split
    uint64_t name = 0;              // the same for the same text on either side
    Token copy = kNoCopy;           // the target's token for it
  };
  struct Variant {
    std::vector<Token> source, target, copies;
  };

  static std::vector<Piece> pieces_of(const Tokenizer& side, const Tokenizer& target);
  void split(Token token, std::span<const Piece> pieces, double rate, Random random,
             std::vector<Token>& to) const;
  void cut_and_hide(const Example& pair, bool foreign, Random random, Corpus& varied) const;
  void hide(Variant& pair, double rate, Random random) const;

  NoiseRates rates_;
  int target_size_;
  std::vector<Piece> source_, target_;
  std::optional<MadeUpNames> names_;
};

}  // namespace regard
