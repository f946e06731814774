#include "data/cleaning/copies.h"

#include <algorithm>

#include "faithful/characters.h"
#include "faithful/spans.h"

namespace regard {
namespace {

bool is_copy(const NumberedPair& pair) {
  int words = 0, shared = 0;
  for (const NumberedSentence::Word& word : pair.sides[kTargetSide].words) {
    words += word.has_letters ? 1 : 0;
    shared += word.has_letters && word.is_shared ? 1 : 0;
  }
  return words > 0 && 10 * shared >= 9 * words;
}

// How often each source word passes into a target that is no mere copy.
class CopyRates {
 public:
  CopyRates(std::span<const NumberedPair> pairs, const WordIndex& index) : words_(index.words()) {
    const auto for_each_word = [&](const auto& visit) {
      for (const NumberedPair& pair : pairs) {
        if (!is_copy(pair)) std::ranges::for_each(pair.sides[kSourceSide].words, visit);
      }
    };
    for_each_word([&](const auto& word) { words_[word.word].add(word.is_shared); });
    for_each_word([&](const auto& word) {
      if (word.has_letters && words_[word.word].seen == 1)
        rare_words_[word.is_capitalised].add(word.is_shared);
    });
  }

  double of(const NumberedSentence::Word& word) const {
    constexpr double kRareWeight = 0.3;
    const Tally &own = words_[word.word], &rare = rare_words_[word.is_capitalised];
    return (own.copied + kRareWeight * (rare.copied + 1) / (rare.seen + 2)) /
           (own.seen + kRareWeight);
  }

 private:
  struct Tally {
    double seen = 0, copied = 0;

    void add(bool is_copied) {
      seen += 1;
      copied += is_copied ? 1 : 0;
    }
  };

  std::vector<Tally> words_;
  std::array<Tally, 2> rare_words_;  // in small letters, and with a capital
};

}  // namespace

std::vector<bool> find_untranslated(std::span<const NumberedPair> pairs, const TextCorpus& text,
                                    const WordIndex& index) {
  constexpr double kLeastChance = 0.03;
  const CopyRates rates(pairs, index);
  const SpanFinder finder;
  std::vector<bool> found(pairs.size());
  for (size_t i = 0; i < pairs.size(); ++i) {
    if (!is_copy(pairs[i])) continue;
    const std::string_view source = text.source(pairs[i].row);
    const std::vector<Span> spans = finder.find(source);
    const std::vector<Atom> atoms = split_atoms(source);
    double chance = 1;
    for (size_t w = 0; const NumberedSentence::Word& word : pairs[i].sides[kSourceSide].words) {
      const bool is_protected = is_in_span(atoms[w++].text, spans);
      if (word.has_letters && word.is_shared && !is_protected) chance *= rates.of(word);
    }
    found[i] = chance < kLeastChance;
  }
  return found;
}

}  // namespace regard
