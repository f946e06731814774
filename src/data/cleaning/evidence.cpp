#include "data/cleaning/evidence.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <numeric>

namespace regard {
namespace {

constexpr int32_t kNoMark = 0;

int32_t last_mark_of(const NumberedSentence& sentence) {
  return sentence.last.is_mark ? sentence.last.word + 1 : kNoMark;
}

// One link may be chance.
double discounted(double links) { return std::max(0.0, links - 0.5); }

// The sums of the odds for and against.
std::array<double, 2> sums_by_sign(std::span<const double> odds) {
  std::array<double, 2> sums{};
  for (const double each : odds) sums[each < 0] += std::abs(each);
  return sums;
}

}  // namespace

PairStatistics::PairStatistics(std::span<const NumberedPair> pairs, const WordIndex& index)
    : links_(index.stems()), last_marks_(index.words() + 1) {
  const std::vector<double> by_stem(index.stems()), by_word(index.words());
  sides_.fill({by_stem, by_stem, by_word, by_word});
  last_mark_totals_.fill(std::vector<double>(last_marks_.size()));
  std::vector<double> ratios;
  for (const auto& [row, sides] : pairs)
    ratios.push_back((sides[kTargetSide].length + 1.0) / (sides[kSourceSide].length + 1));
  std::ranges::nth_element(ratios, ratios.begin() + std::ssize(ratios) / 2);
  length_ratio_ = ratios[ratios.size() / 2];
}

void PairStatistics::add(const NumberedPair& pair, const Links& links, double weight) {
  const auto& [source, target] = pair.sides;
  for (const Link link : links) {
    const int32_t e = source.words[link.source].stem, f = target.words[link.target].stem;
    const double before = links_[e].at(f);
    const double gain = discounted(before + weight) - discounted(before);
    links_[e].add(f, weight);
    sides_[kSourceSide].explained[e] += gain;
    sides_[kTargetSide].explained[f] += gain;
  }
  for (const int side : {kSourceSide, kTargetSide}) {
    Side& counts = sides_[side];
    for (const NumberedSentence::Word& word : pair.sides[side].words) {
      counts.stems[word.stem] += weight;
      counts.words[word.word] += weight;
      counts.size += weight;
    }
    counts.endings[pair.sides[side].last.word] += weight;
    last_mark_totals_[side][last_mark_of(pair.sides[side])] += weight;
  }
  last_marks_[last_mark_of(source)].add(last_mark_of(target), weight);
  pairs_ += weight;
}

// For each word e: the log of how much likelier the other side is as a translation than by chance.
// In a translation, e brings each stem f as often as the two have been linked, and otherwise none:
//
//   odds(e) = 1 - sum over all f of t(f | e) + sum over the other side's f of t(f | e) / chance(f)
//
// So a word that was never seen says nothing, unless the other side has one like it.
BySide<std::vector<double>> PairStatistics::word_odds(
    const BySide<const NumberedSentence*>& pair) const {
  constexpr double kPrior = 1, kLikeSpelling = 0.15;
  constexpr double kMostOdds = 4;  // one name in common does not make a translation
  BySide<std::vector<double>> odds, rarity;
  for (const int side : {kSourceSide, kTargetSide}) {
    const Side& counts = sides_[side];
    const auto& words = pair[side]->words;
    for (const NumberedSentence::Word& word : words) {
      const double seen = counts.stems[word.stem];
      const double expected = (seen + 1) / (counts.size + 1) * static_cast<double>(words.size());
      const auto times = std::ranges::count(words, word.stem, &NumberedSentence::Word::stem);
      rarity[side].push_back((1 + 1 / expected) / static_cast<double>(times));
      odds[side].push_back(std::max(0.0, seen - counts.explained[word.stem]) + kPrior -
                           kLikeSpelling);
    }
  }
  for (size_t i = 0; i < odds[kSourceSide].size(); ++i) {
    const int32_t e = pair[kSourceSide]->words[i].stem;
    for (size_t j = 0; j < odds[kTargetSide].size(); ++j) {
      const int32_t f = pair[kTargetSide]->words[j].stem;
      const double links = discounted(links_[e].at(f)) + (e == f ? kLikeSpelling : 0);
      odds[kSourceSide][i] += links * rarity[kTargetSide][j];
      odds[kTargetSide][j] += links * rarity[kSourceSide][i];
    }
  }
  for (const int side : {kSourceSide, kTargetSide}) {
    for (size_t i = 0; i < odds[side].size(); ++i) {
      const double seen = sides_[side].stems[pair[side]->words[i].stem];
      odds[side][i] = std::min(kMostOdds, std::log(odds[side][i] / (seen + kPrior)));
    }
  }
  return odds;
}

Evidence PairStatistics::weigh(const NumberedSentence& source,
                               const NumberedSentence& target) const {
  Evidence evidence{1};
  size_t filled = 1;
  const auto put = [&](auto... values) {
    ((evidence[filled++] = static_cast<float>(values)), ...);
  };

  const BySide<const NumberedSentence*> pair{&source, &target};
  const BySide<std::vector<double>> odds = word_odds(pair);
  for (const int side : {kSourceSide, kTargetSide}) {
    const auto size = static_cast<double>(odds[side].size());
    const auto [all_for, all_against] = sums_by_sign(odds[side]);
    // What a sentence that was cut short leaves unexplained is at the other's end.
    const auto [end_for, end_against] =
        sums_by_sign(std::span(odds[side]).last((odds[side].size() + 2) / 3));
    put(all_for / std::sqrt(size), all_against / std::sqrt(size), all_for / size,
        all_against / size, std::sqrt(end_for), std::sqrt(end_against));

    const Side& counts = sides_[side];
    const int32_t last = pair[side]->last.word;
    put(std::log((counts.endings[last] + 0.2) / (counts.words[last] + 1)), counts.words[last] == 0);
  }

  const int32_t e = last_mark_of(source), f = last_mark_of(target);
  const double by_chance = (last_mark_totals_[kTargetSide][f] + 1) / (pairs_ + 1);
  const double guess = (by_chance + (e == f ? 1 : 0)) / 2;
  put(std::log((last_marks_[e].at(f) + guess) / (last_mark_totals_[kSourceSide][e] + 1) /
               by_chance));

  // Gale and Church (1993): the variance of the difference grows with the length.
  const double wanted = length_ratio_ * (source.length + 1), given = target.length + 1;
  const double gap = (given - wanted) / std::sqrt(given + wanted), ratio = std::log(given / wanted);
  put(std::max(gap, 0.0), std::min(gap, 0.0), std::max(ratio, 0.0), std::min(ratio, 0.0),
      std::log(given + wanted), 1 / std::sqrt(given + wanted));
  assert(filled == evidence.size());
  return evidence;
}

}  // namespace regard
