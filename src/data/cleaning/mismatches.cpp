#include "data/cleaning/mismatches.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "align/hmm/hmm_aligner.h"
#include "base/fail.h"
#include "base/random.h"
#include "base/task_progress.h"
#include "base/text_parts.h"
#include "data/cleaning/likeness.h"
#include "tensor/jobs.h"

namespace regard {
namespace {

// A pair would vouch for itself, so each fold is weighed by the counts of the others.
constexpr size_t kCleaningFolds = 23;

size_t size_of_fold(size_t fold, size_t pairs) {
  return (pairs - fold + kCleaningFolds - 1) / kCleaningFolds;
}

// From 35 to 65% of these words or letters, unless they are too few for that.
std::optional<std::string_view> cut_short(std::span<const std::string_view> parts, Random& random) {
  const double share = 0.35 + 0.3 * random.uniform();
  const auto kept = static_cast<size_t>(std::round(share * static_cast<double>(parts.size())));
  if (kept == 0 || kept == parts.size()) return {};
  return spanning(parts.front(), parts[kept - 1]);
}

// As a sentence of another language looks: most of its words are none that the corpus has.
NumberedSentence in_unknown_words(NumberedSentence sentence, Bitext& bitext, Random& random) {
  const NumberedSentence::Word unknown = NumberedSentence::of("\uFFFC", bitext).last;
  for (NumberedSentence::Word& word : sentence.words) {
    if (word.has_letters && random.uniform() < 0.8) word = unknown;
  }
  if (sentence.last.has_letters) sentence.last = unknown;
  return sentence;
}

// A pair with one side changed.
struct SpoiltPair {
  size_t pair = 0;
  int side = kTargetSide;
  NumberedSentence sentence;
};

struct SpoiltPairs {
  Flaw flaw = Flaw::none;
  std::vector<SpoiltPair> pairs;
};

std::vector<SpoiltPairs> spoil(std::span<const NumberedPair> pairs, const TextCorpus& text,
                               Bitext& bitext) {
  const size_t count = std::min<size_t>(pairs.size(), 1500);
  Random random(0);
  SpoiltPairs unrelated{Flaw::not_a_translation};
  BySide<SpoiltPairs> cut{{{Flaw::source_cut}, {Flaw::target_cut}}};
  BySide<SpoiltPairs> shortened = cut, foreign{unrelated, unrelated};
  for (size_t n = 0; n < count; ++n) {
    const size_t i = n * pairs.size() / count, row = pairs[i].row, fold = i % kCleaningFolds;
    const size_t other = fold + kCleaningFolds * random.below(size_of_fold(fold, pairs.size()));
    if (other != i) unrelated.pairs.push_back({i, kTargetSide, pairs[other].sides[kTargetSide]});
    for (const int side : {kSourceSide, kTargetSide}) {
      const std::string_view whole = side == kSourceSide ? text.source(row) : text.target(row);
      const std::vector<std::string_view> words = split_words(whole);
      const bool by_words = words.size() > 1 && random.below(4) > 0;
      if (const auto part = cut_short(by_words ? words : split_letters(whole), random)) {
        NumberedSentence start = NumberedSentence::of(*part, bitext);
        cut[side].pairs.push_back({i, side, start});
        // One that leaves some words out may still end as it should.
        start.words.push_back(start.last = pairs[i].sides[side].last);
        if (by_words) shortened[side].pairs.push_back({i, side, std::move(start)});
      }
      foreign[side].pairs.push_back(
          {i, side, in_unknown_words(pairs[other].sides[side], bitext, random)});
    }
  }
  std::vector<SpoiltPairs> kinds;
  kinds.push_back(std::move(unrelated));
  for (BySide<SpoiltPairs>* kind : {&cut, &shortened, &foreign})
    std::move(kind->rbegin(), kind->rend(), std::back_inserter(kinds));
  return kinds;
}

}  // namespace

std::vector<Links> learn_links(std::span<const NumberedPair> pairs, Bitext& bitext,
                               const Workers* workers, Listener& listener) {
  for (const NumberedPair& pair : pairs) {
    BySide<std::vector<int32_t>> spellings;
    for (const int side : {kSourceSide, kTargetSide}) {
      for (const auto& word : pair.sides[side].words) spellings[side].push_back(word.spelling);
    }
    bitext.add(spellings[kSourceSide], spellings[kTargetSide]);
  }
  const TaskProgress progress(listener, "pairs gone over");
  const HmmAligner hmm(bitext, workers, [&](int64_t done, int64_t total) {
    if (listener.stop_requested()) fail("stopped before the links were learnt");
    progress.report(done, total);
  });
  std::vector<Links> links(pairs.size());
  bitext.for_each_batch(1, [&](std::span<const Bitext::Pair> batch) {
    hmm.align(batch, [&](size_t i, const HmmAligner::Posteriors& posteriors) {
      links[batch[i].index] = combine_links(posteriors[kTargetSide], posteriors[kSourceSide],
                                            Combination::geometric_mean, 0.4);
    });
  });
  return links;
}

std::vector<Flaw> find_mismatches(std::span<const NumberedPair> pairs, std::span<const Links> links,
                                  const TextCorpus& text, Bitext& bitext, const Workers* workers) {
  const std::vector<SpoiltPairs> kinds = spoil(pairs, text, bitext);
  PairStatistics statistics(pairs, bitext.index());
  const auto add_fold = [&](size_t fold, double weight) {
    for (size_t i = fold; i < pairs.size(); i += kCleaningFolds)
      statistics.add(pairs[i], links[i], weight);
  };
  for (size_t fold = 0; fold < kCleaningFolds; ++fold) add_fold(fold, 1);

  std::vector<Evidence> evidence(pairs.size());
  std::vector<std::vector<Evidence>> spoilt(kinds.size());
  for (size_t fold = 0; fold < kCleaningFolds; ++fold) {
    add_fold(fold, -1);
    run_jobs(workers, size_of_fold(fold, pairs.size()), [&](size_t job) {
      const size_t i = fold + job * kCleaningFolds;
      evidence[i] = statistics.weigh(pairs[i].sides[kSourceSide], pairs[i].sides[kTargetSide]);
    });
    run_jobs(workers, kinds.size(), [&](size_t kind) {
      for (const auto& [i, side, sentence] : kinds[kind].pairs) {
        if (i % kCleaningFolds != fold) continue;
        const auto& [source, target] = pairs[i].sides;
        spoilt[kind].push_back(side == kSourceSide ? statistics.weigh(sentence, target)
                                                   : statistics.weigh(source, sentence));
      }
    });
    add_fold(fold, 1);
  }

  // What finds one flaw finds others too, so a pair's flaw is named apart.
  const NearestGroup nearest(spoilt);
  std::vector<Flaw> flaws(pairs.size());
  for (const std::vector<Evidence>& kind : spoilt) {
    std::vector<Evidence> rest;
    for (size_t i = 0; i < pairs.size(); ++i) {
      if (flaws[i] == Flaw::none) rest.push_back(evidence[i]);
    }
    const std::vector<bool> is_alike = find_alike(kind, rest);
    for (size_t i = 0, n = 0; i < pairs.size(); ++i) {
      if (flaws[i] != Flaw::none) continue;
      if (is_alike[n]) flaws[i] = kinds[nearest.of(evidence[i])].flaw;
      ++n;
    }
  }
  return flaws;
}

}  // namespace regard
