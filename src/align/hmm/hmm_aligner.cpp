#include "align/hmm/hmm_aligner.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tensor/jobs.h"

namespace regard {
namespace {

constexpr int kShards = 32;  // of the words, so that threads can add to their counts at once

struct ExpectedLink {
  int32_t source, target;
  float count;
};

// What some pairs add to the counts.
struct Expectations {
  std::array<std::vector<ExpectedLink>, kShards> links;  // by source word
  BySide<std::vector<std::pair<int32_t, float>>> unlinked;
  BySide<JumpTable::Counts> jumps{JumpTable::Counts(JumpTable::kRows),
                                  JumpTable::Counts(JumpTable::kRows)};
};

// Parts of about `cells` each, whatever the threads.
std::vector<std::span<const Bitext::Pair>> split_into_jobs(std::span<const Bitext::Pair> pairs,
                                                           int64_t cells) {
  std::vector<std::span<const Bitext::Pair>> jobs;
  while (!pairs.empty()) {
    size_t size = 0;
    for (int64_t taken = 0; size < pairs.size() && taken < cells;) taken += pairs[size++].cells();
    jobs.push_back(pairs.first(size));
    pairs = pairs.subspan(size);
  }
  return jobs;
}

}  // namespace

struct HmmAligner::Round {
  bool has_jumps = true;
  int64_t thinning = 1;
};

// Both directions over one pair at a time.
class HmmAligner::PairPass {
 public:
  explicit PairPass(const HmmAligner& aligner) : aligner_(&aligner) {}

  void run(const Bitext::Pair& pair, bool has_jumps) {
    for (const int side : {kSourceSide, kTargetSide}) {
      words_[side].clear();
      for (const int32_t spelling : pair.spellings[side])
        words_[side].push_back(aligner_->bitext_->index().word_of(spelling));
    }
    aligner_->words_.set_emissions(words_, hmms_);
    for (const int side : {kSourceSide, kTargetSide}) {
      if (has_jumps) {
        hmms_[1 - side].run(rows_for(side, aligner_->jumps_[side]));
      } else {
        hmms_[1 - side].run_without_jumps();
      }
    }
  }

  void add_counts(bool has_jumps, Expectations& counts) const {
    const auto& [source, target] = words_;
    // Model 1's posteriors are so flat that their products would be lost in the smoothing, so it
    // counts their roots. Only the counts of about 0.01 and more are kept.
    const float least = has_jumps ? 0.01F : 0.015F * 0.015F;
    for (int i = 0; i < std::ssize(source); ++i) {
      const std::span<const float> back = hmms_[kSourceSide].posterior(i);
      std::vector<ExpectedLink>& links = counts.links[source[i] % kShards];
      for (int j = 0; j < std::ssize(target); ++j) {
        const float both = back[j] * hmms_[kTargetSide].posterior(j)[i];
        if (both >= least)
          links.push_back({source[i], target[j], has_jumps ? both : std::sqrt(both)});
      }
    }
    for (const int side : {kSourceSide, kTargetSide}) {
      for (int j = 0; const int32_t word : words_[side])
        counts.unlinked[side].emplace_back(word, hmms_[side].unlinked_posterior(j++));
      if (has_jumps) hmms_[1 - side].count_jumps(rows_for(side, counts.jumps[side]));
    }
  }

  Posteriors posteriors() const { return {hmms_[0].posteriors(), hmms_[1].posteriors()}; }

 private:
  // The rows of `table` for the start, and for each word of the side.
  template <class Table>
  auto rows_for(int side, Table& table) const -> std::vector<decltype(&table[0])> {
    std::vector rows{&table[JumpTable::kStartRow]};
    for (const int32_t word : words_[side])
      rows.push_back(&table[aligner_->jumps_[side].row_of(word)]);
    return rows;
  }

  const HmmAligner* aligner_;
  BySide<std::vector<int32_t>> words_;
  BySide<ForwardBackward> hmms_;  // by the side that each emits
};

HmmAligner::HmmAligner(const Bitext& bitext, const Workers* workers,
                       const std::function<void(int64_t, int64_t)>& on_progress)
    : bitext_(&bitext),
      workers_(workers),
      words_(bitext, WordCounts(bitext.index().words())),
      jumps_{JumpTable(bitext.frequencies(kSourceSide)),
             JumpTable(bitext.frequencies(kTargetSide))} {
  // At first any two words of a pair might be linked. A sample keeps that table small, and is
  // enough to learn the common words and the jumps, which then place the rare words.
  constexpr int64_t kSampleCells = 8'000'000;
  int64_t thinning = 1;
  while (bitext.cells() / thinning > kSampleCells) thinning *= 2;
  std::vector<Round> rounds(5, {.has_jumps = false, .thinning = thinning});
  rounds.insert(rounds.end(), 3, {.thinning = thinning});
  while (thinning > 2) rounds.push_back({.thinning = thinning /= 2});
  rounds.insert(rounds.end(), 2, {});

  int64_t done = 0, total = 0;
  for (const Round& round : rounds) total += bitext.size() / round.thinning;
  for (const Round& round : rounds) {
    learn(round, [&](size_t pairs) {
      done = std::min(total, done + static_cast<int64_t>(pairs));
      if (on_progress) on_progress(done, total);
    });
  }
}

// One round of EM.
void HmmAligner::learn(const Round& round, const std::function<void(size_t)>& on_pairs) {
  WordCounts counts(bitext_->index().words());
  BySide<JumpTable::Counts> jumps = Expectations().jumps;
  const auto add_side = [&](const Expectations& part, int side) {
    for (const auto& [word, count] : part.unlinked[side]) counts.unlinked[side][word] += count;
    for (int row = 0; row < JumpTable::kRows; ++row) jumps[side][row].add(part.jumps[side][row]);
  };
  const auto add_shard = [&](const Expectations& part, int shard) {
    for (const auto [e, f, count] : part.links[shard]) counts.linked[e].add(f, count);
  };
  bitext_->for_each_batch(round.thinning, [&](std::span<const Bitext::Pair> batch) {
    const auto jobs = split_into_jobs(batch, 1 << 15);
    std::vector<Expectations> parts(jobs.size());
    run_jobs(workers_, jobs.size(), [&](int job) {
      PairPass pass(*this);
      for (const Bitext::Pair& pair : jobs[job]) {
        if (pair.cells() == 0) continue;
        pass.run(pair, round.has_jumps);
        pass.add_counts(round.has_jumps, parts[job]);
      }
    });
    run_jobs(workers_, 2 + kShards, [&](int job) {
      for (const Expectations& part : parts)
        job < 2 ? add_side(part, job) : add_shard(part, job - 2);
    });
    on_pairs(batch.size());
  });
  words_ = WordTable(*bitext_, std::move(counts));
  if (!round.has_jumps) return;
  for (const int side : {kSourceSide, kTargetSide}) jumps_[side].estimate(jumps[side]);
}

void HmmAligner::align(std::span<const Bitext::Pair> pairs,
                       const std::function<void(size_t, Posteriors)>& use) const {
  const auto jobs = split_into_jobs(pairs, 1 << 11);
  run_jobs(workers_, jobs.size(), [&](int job) {
    PairPass pass(*this);
    for (const Bitext::Pair& pair : jobs[job]) {
      if (pair.cells() == 0) continue;
      pass.run(pair, true);
      use(&pair - pairs.data(), pass.posteriors());
    }
  });
}

}  // namespace regard
