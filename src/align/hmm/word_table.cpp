#include "align/hmm/word_table.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace regard {
namespace {

// These were chosen on the trial sentences of the Hansards, with 5,000 to 369,000 pairs.
constexpr double kWordBackoff = 8, kStemBackoff = 16;  // the constants in a and b
constexpr double kDiscount = 0.6;
constexpr double kUnlinkedOdds = 0.2;

// For each word or stem of a side: c(e) + a(e), and a(e).
struct Margins {
  Margins(size_t size, double backoff) : total(size, backoff), spare(size, backoff) {}

  std::vector<double> total, spare;
};

// Takes most from the smallest counts, which one pair can make by chance and then confirm.
BySide<Margins> discount(std::vector<CountRow>& rows, double backoff) {
  BySide<Margins> margins{Margins(rows.size(), backoff), Margins(rows.size(), backoff)};
  for (size_t e = 0; e < rows.size(); ++e) {
    rows[e].for_each([&](size_t f, double& count) {
      const double taken = count * kDiscount / (count + kDiscount);
      for (const int side : {kSourceSide, kTargetSide}) {
        margins[side].total[side == kSourceSide ? e : f] += count;
        margins[side].spare[side == kSourceSide ? e : f] += taken;
      }
      count -= taken;
    });
  }
  return margins;
}

std::vector<CountRow> count_by_stem(std::vector<CountRow>& words, const WordIndex& index) {
  std::vector<CountRow> stems(index.stems());
  for (int32_t stem = 0; stem < index.stems(); ++stem) stems[stem].add(stem, 1);
  for (int32_t e = 0; e < index.words(); ++e) {
    CountRow& row = stems[index.stem_of(e)];
    words[e].for_each([&](int32_t f, double count) { row.add(index.stem_of(f), count); });
  }
  return stems;
}

}  // namespace

WordTable::WordTable(const Bitext& bitext, WordCounts counts)
    : words_(std::move(counts.linked)), stems_(count_by_stem(words_, bitext.index())) {
  const WordIndex& index = bitext.index();
  const BySide<Margins> of_words = discount(words_, kWordBackoff);
  const BySide<Margins> of_stems = discount(stems_, kStemBackoff);
  for (const int side : {kSourceSide, kTargetSide}) {
    const std::vector<int64_t>& frequencies = bitext.frequencies(side);
    std::vector<double> stem_frequencies(index.stems());
    for (int32_t w = 0; w < index.words(); ++w)
      stem_frequencies[index.stem_of(w)] += static_cast<double>(frequencies[w]);
    const double all = std::accumulate(stem_frequencies.begin(), stem_frequencies.end(), 1.0);
    // The empty word's own counts are only half of its table, or it would come to keep all that it
    // once took.
    const std::vector<double>& unlinked = counts.unlinked[side];
    const double all_unlinked = std::accumulate(unlinked.begin(), unlinked.end(), 0.0);

    sides_[side].resize(index.words());
    for (int32_t w = 0; w < index.words(); ++w) {
      const int32_t stem = index.stem_of(w);
      const double frequency = std::max(static_cast<double>(frequencies[w]), 0.5);
      const double share = frequency / all;
      const double from_empty = (unlinked[w] + share * (all_unlinked + 1)) / (2 * all_unlinked + 1);
      const double own = 1 / of_words[side].total[w];
      const double by_stem = own * of_words[side].spare[w] / of_stems[side].total[stem];
      sides_[side][w] = {
          .stem = stem,
          .share_of_stem = static_cast<float>(frequency / std::max(stem_frequencies[stem], 0.5)),
          .share = static_cast<float>(share),
          .unlinked = static_cast<float>(kUnlinkedOdds * from_empty),
          .own_weight = static_cast<float>(own),
          .stem_weight = static_cast<float>(by_stem),
          .prior_weight = static_cast<float>(by_stem * of_stems[side].spare[stem])};
    }
  }
}

void WordTable::set_emissions(const BySide<std::vector<int32_t>>& words,
                              BySide<ForwardBackward>& hmms) const {
  const auto& [source, target] = words;
  const int I = static_cast<int>(source.size()), J = static_cast<int>(target.size());
  hmms[kTargetSide].reset(I, J);
  hmms[kSourceSide].reset(J, I);
  const auto t = [](const Word& emitted, const Word& given, float count, float stem_count) {
    return given.own_weight * count + given.stem_weight * stem_count * emitted.share_of_stem +
           given.prior_weight * emitted.share;
  };
  for (int i = 0; i < I; ++i) {
    const Word& e = sides_[kSourceSide][source[i]];
    const CountRow &of_word = words_[source[i]], &of_stem = stems_[e.stem];
    const int32_t next = source[std::min(i + 1, I - 1)];
    const CountRow &of_next = words_[next], &of_next_stem = stems_[sides_[kSourceSide][next].stem];
    for (int j = 0; j < J; ++j) {
      const Word& f = sides_[kTargetSide][target[j]];
      of_next.prefetch(target[j]);
      of_next_stem.prefetch(f.stem);
      const auto count = static_cast<float>(of_word.at(target[j]));
      const auto stem_count = static_cast<float>(of_stem.at(f.stem));
      hmms[kTargetSide].emissions(j)[i] = t(f, e, count, stem_count);
      hmms[kSourceSide].emissions(i)[j] = t(e, f, count, stem_count);
    }
  }
  for (const int side : {kSourceSide, kTargetSide}) {
    for (int j = 0; const int32_t word : words[side])
      hmms[side].unlinked(j++) = sides_[side][word].unlinked;
  }
}

}  // namespace regard
