#include "data/noise/noise.h"

#include <algorithm>

namespace regard {

Noise::Noise(const Codec& codec, const NoiseRates& rates)
    : rates_{rates.splitting, codec.copies ? rates.hiding : 0}, target_size_(codec.target->size()) {
  if (is_silent()) return;
  source_ = pieces_of(*codec.source, *codec.target);
  target_ = pieces_of(*codec.target, *codec.target);
  for (Piece& piece : source_) piece.copy = codec.copies ? piece.copy : kNoCopy;
  if (rates_.hiding > 0 && !source_.empty() && codec.tags == nullptr &&
      codec.source->save() == codec.target->save()) {
    names_.emplace(*codec.source);
  }
}

// Subwords are numbered from the commonest, so the best split has the lowest rarer half.
std::vector<Noise::Piece> Noise::pieces_of(const Tokenizer& side, const Tokenizer& target) {
  std::vector<Piece> pieces(side.kind() == TokenKind::subword ? side.size() : 0);
  for (Token token = kSpecialTokens; token < std::ssize(pieces); ++token) {
    if (side.is_unk_or_byte(token)) continue;
    const std::string text = side.piece(token);
    Piece& piece = pieces[token];
    piece.name = Random(0).at(text).bits();
    piece.copy = target.find(text).value_or(kNoCopy);
    Token best = side.size();
    for (size_t cut = 1; cut < text.size(); ++cut) {
      const std::optional<Token> left = side.find(std::string_view(text).substr(0, cut));
      const std::optional<Token> right = side.find(std::string_view(text).substr(cut));
      if (!left || !right || std::max(*left, *right) >= best) continue;
      best = std::max(*left, *right);
      piece.halves = {*left, *right};
    }
  }
  return pieces;
}

// A piece is split everywhere in a pair or nowhere, so a name is still spelt alike on both sides.
void Noise::split(Token token, std::span<const Piece> pieces, double rate, Random random,
                  std::vector<Token>& to) const {
  for (std::vector<Token> pending{token}; !pending.empty();) {
    token = pending.back();
    pending.pop_back();
    if (token < std::ssize(pieces) && pieces[token].halves[0] != kEos &&
        random.at(pieces[token].name).uniform() < rate) {
      pending.insert(pending.end(), pieces[token].halves.rbegin(), pieces[token].halves.rend());
    } else {
      to.push_back(token);
    }
  }
}

void Noise::hide(Variant& pair, double rate, Random random) const {
  Token extra = std::max(target_size_, *std::ranges::max_element(pair.copies) + 1);
  for (size_t s = 0; s < pair.source.size(); ++s) {
    const Token shared = pair.copies[s];
    if (shared == kNoCopy || shared >= target_size_ || random.at(shared).uniform() >= rate ||
        std::ranges::count(pair.target, shared) == 0) {
      continue;
    }
    for (size_t later = s; later < pair.source.size(); ++later) {
      if (pair.copies[later] != shared) continue;
      pair.source[later] = kUnk;
      pair.copies[later] = extra;
    }
    std::ranges::replace(pair.target, shared, extra++);
  }
}

// A foreign name is a run of small pieces, some of them unknown. So now and then a pair gets a
// made-up name, and now and then what its two sides share is cut small and much of it is hidden.
void Noise::vary(const Example& pair, Random random, Corpus& varied) const {
  constexpr double kRenamedShare = 12;
  constexpr double kForeignShare = 4;
  const double chance = random.at("foreign").uniform();
  const bool foreign = chance < kForeignShare * rates_.hiding;
  // With no stand-ins, a joint vocabulary's tokens are their own copies.
  if (names_ && chance < kRenamedShare * rates_.hiding &&
      std::ranges::equal(pair.source, pair.copies)) {
    std::vector<Token> source(pair.source.begin(), pair.source.end());
    std::vector<Token> target(pair.target.begin(), pair.target.end());
    names_->rename(source, target, random.at("renaming"));
    return cut_and_hide({.source = source, .target = target, .copies = source}, foreign, random,
                        varied);
  }
  cut_and_hide(pair, foreign, random, varied);
}

void Noise::cut_and_hide(const Example& pair, bool foreign, Random random, Corpus& varied) const {
  constexpr double kForeignSplitting = 0.9;
  const auto splitting = [&](Token output) {
    const bool cut_small = foreign && std::ranges::count(pair.copies, output) > 0 &&
                           std::ranges::count(pair.target, output) > 0;
    return cut_small ? kForeignSplitting : rates_.splitting;
  };

  Variant variant;
  for (size_t s = 0; s < pair.source.size(); ++s) {
    const size_t first = variant.source.size();
    split(pair.source[s], source_, splitting(pair.copies.empty() ? kNoCopy : pair.copies[s]),
          random, variant.source);
    for (size_t part = first; part < variant.source.size() && !pair.copies.empty(); ++part) {
      const Token token = variant.source[part];
      variant.copies.push_back(token == pair.source[s] ? pair.copies[s] : source_[token].copy);
    }
  }
  for (const Token token : pair.target)
    split(token, target_, splitting(token), random, variant.target);
  if (rates_.hiding > 0) {
    hide(variant, foreign ? random.at("rate").uniform() : rates_.hiding, random.at("hiding"));
  }
  varied.push_back({.source = variant.source, .target = variant.target, .copies = variant.copies});
}

}  // namespace regard
