#include "data/noise/made_up_stems.h"

#include <algorithm>
#include <map>
#include <utility>

namespace regard {
namespace {

constexpr size_t kMostStemPairs = 5000;  // that the letters are learnt from

struct Run {
  size_t source = 0, target = 0, size = 0;
};

// The longest that the two sides share within these ranges, and then those on either side of it.
void find_runs(const Example& pair, Run from, size_t source_end, size_t target_end,
               std::vector<Run>& runs) {
  constexpr size_t kShortestStem = 3;
  Run best;
  for (size_t s = from.source; s < source_end; ++s) {
    for (size_t t = from.target; t < target_end; ++t) {
      size_t size = 0;
      while (s + size < source_end && t + size < target_end &&
             pair.copies[s + size] == pair.target[t + size])
        ++size;
      if (size > best.size) best = {s, t, size};
    }
  }
  if (best.size < kShortestStem) return;
  find_runs(pair, from, best.source, best.target, runs);
  runs.push_back(best);
  find_runs(pair, {best.source + best.size, best.target + best.size}, source_end, target_end, runs);
}

// Sukhotin's algorithm: vowels stand beside consonants more often than beside each other.
std::vector<Token> find_vowels(const std::map<Token, std::map<Token, double>>& neighbours) {
  std::map<Token, double> excess;
  for (const auto& [letter, others] : neighbours) {
    for (const auto& [other, count] : others) excess[letter] += count;
  }
  std::vector<Token> vowels;
  while (!excess.empty()) {
    const auto best =
        std::ranges::max_element(excess, {}, [](const auto& it) { return it.second; });
    if (best->second <= 0) break;
    vowels.push_back(best->first);
    excess.erase(best);
    for (const auto& [other, count] : neighbours.at(vowels.back())) {
      if (excess.contains(other)) excess[other] -= 2 * count;
    }
  }
  return vowels;
}

}  // namespace

MadeUpStems::MadeUpStems(const Codec& codec, const Corpus& corpus)
    : kinds_(codec.source->size()), fellow_vowels_(codec.source->size()) {
  // A capital says something of its word, and stays.
  for (Token token = kSpecialTokens; token < codec.source->size(); ++token) {
    const std::string piece = codec.source->piece(token);
    const bool is_capital =
        codec.fold != LetterCase::upper && to_case(piece, LetterCase::lower) != piece;
    if (has_only_letters(piece) && !is_capital && codec.target->find(piece))
      kinds_[token] = Kind::consonant;
  }
  std::vector<Example> words;
  for (size_t i = 0; i < corpus.size(); i += corpus.size() / kMostStemPairs + 1)
    words.push_back(corpus[i]);

  std::map<Token, std::map<Token, double>> neighbours;
  for (const Example& word : words) {
    for (size_t s = 1; s < word.source.size(); ++s) {
      const Token a = word.source[s - 1], b = word.source[s];
      if (a == b || kind_of(a) == Kind::other || kind_of(b) == Kind::other) continue;
      ++neighbours[a][b];
      ++neighbours[b][a];
    }
  }
  for (const Token vowel : find_vowels(neighbours)) kinds_[vowel] = Kind::vowel;

  for (const Example& word : words) {
    std::vector<Letter> vowels;
    // Only stems give letters, so that one which always changes is never taught to stay.
    std::vector<Run> runs;
    find_runs(word, {}, word.source.size(), word.target.size(), runs);
    for (const Run& run : runs) {
      for (size_t s = run.source; s < run.source + run.size; ++s) {
        const Kind kind = kind_of(word.source[s]);
        if (kind == Kind::other) continue;
        letters_.push_back({word.source[s], word.copies[s]});
        (kind == Kind::vowel ? vowels : consonants_).push_back(letters_.back());
      }
    }
    longest_ = std::max(longest_, word.source.size());
    for (const Letter vowel : vowels) {
      std::vector<Letter>& fellows = fellow_vowels_[vowel.source];
      fellows.insert(fellows.end(), vowels.begin(), vowels.end());
    }
  }
}

MadeUpStems::Kind MadeUpStems::kind_of(Token source) const {
  return source < std::ssize(kinds_) ? kinds_[source] : Kind::other;
}

MadeUpStems::Letter MadeUpStems::draw_like(Letter letter, Random& random) const {
  const Kind kind = kind_of(letter.source);
  if (kind == Kind::other) return letter;
  const std::vector<Letter>& like =
      kind == Kind::vowel ? fellow_vowels_[letter.source] : consonants_;
  return like.empty() ? letter : like[random.below(like.size())];
}

std::vector<MadeUpStems::Letter> MadeUpStems::make_up(std::vector<Letter> stem,
                                                      Random& random) const {
  constexpr double kChanged = 0.5, kLonger = 0.25;
  // Two letters more or fewer keep the rhythm of vowels and consonants.
  if (const double chance = random.uniform(); stem.size() >= 2 && chance < 2 * kLonger) {
    const auto at = stem.begin() + static_cast<int>(random.below(stem.size() - 1));
    const std::array two{at[0], at[1]};
    if (kind_of(two[0].source) != Kind::other && kind_of(two[1].source) != Kind::other) {
      if (chance < kLonger) {
        stem.insert(at, two.begin(), two.end());
      } else if (stem.size() >= 4) {
        stem.erase(at, at + 2);
      }
    }
  }
  for (Letter& letter : stem) {
    if (random.uniform() < kChanged) letter = draw_like(letter, random);
  }
  return stem;
}

// As a compound is made: the new letters come early, and leave the stem's last syllables alone.
void MadeUpStems::stretch(std::vector<Letter>& stem, Random& random) const {
  constexpr size_t kMostAdded = 60;
  const size_t added = std::min({random.below(2 * longest_), kMostAdded, letters_.size()});
  const auto first = letters_.begin() + static_cast<int>(random.below(letters_.size() - added + 1));
  stem.insert(stem.begin() + 1, first, first + static_cast<int>(added));
}

void MadeUpStems::vary(const Example& pair, Random random, bool stretched, Corpus& varied) const {
  std::vector<Run> runs;
  find_runs(pair, {}, pair.source.size(), pair.target.size(), runs);
  std::vector<Token> source, copies, target;
  Run done;
  const auto keep_until = [&](size_t s, size_t t) {
    source.insert(source.end(), pair.source.begin() + done.source, pair.source.begin() + s);
    copies.insert(copies.end(), pair.copies.begin() + done.source, pair.copies.begin() + s);
    target.insert(target.end(), pair.target.begin() + done.target, pair.target.begin() + t);
  };
  for (Run run : runs) {
    --run.size;  // the letter before an ending often decides its form
    keep_until(run.source, run.target);
    std::vector<Letter> stem;
    for (size_t s = run.source; s < run.source + run.size; ++s)
      stem.push_back({pair.source[s], pair.copies[s]});
    if (std::exchange(stretched, false)) stretch(stem, random);
    for (const Letter letter : make_up(std::move(stem), random)) {
      source.push_back(letter.source);
      copies.push_back(letter.target);
      target.push_back(letter.target);
    }
    done = {run.source + run.size, run.target + run.size};
  }
  keep_until(pair.source.size(), pair.target.size());
  varied.push_back({.source = source, .target = target, .copies = copies});
}

}  // namespace regard
