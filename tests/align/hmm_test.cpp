#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <string>

#include "align/hmm/hmm_aligner.h"
#include "align/small_jumps.h"
#include "base/random.h"

namespace regard::testing {
namespace {

// An HMM with random tables, and its expectations by going through every alignment.
class EveryAlignment {
 public:
  EveryAlignment(int positions, int steps, Random random)
      : jumps(positions + 1),
        posterior(steps, std::vector<double>(positions)),
        near(positions + 1, std::vector<double>(Jumps::kWidths)),
        anywhere(positions + 1),
        end_(positions + 1),
        steps_(steps) {
    const auto draw = [&] { return static_cast<float>(0.01 + std::pow(random.uniform(), 3)); };
    for (Jumps& from : jumps) {
      for (float& weight : from.near) weight = draw();
      from.anywhere = draw();
    }
    hmm.reset(positions, steps);
    for (int j = 0; j < steps; ++j) {
      for (float& emission : hmm.emissions(j)) emission = draw();
      hmm.unlinked(j) = draw() / 4;
    }
    extend({}, 0, 1);
  }

  ForwardBackward hmm;
  std::vector<Jumps> jumps;
  // These are yet to be divided by the total.
  std::vector<std::vector<double>> posterior, near;
  std::vector<double> anywhere;
  double total = 0;

 private:
  double near_weight(int from, int to) const {
    return std::abs(to - from) <= Jumps::kReach ? jumps[from].near[to - from + Jumps::kReach] : 0;
  }
  double weight(int from, int to) const {
    return near_weight(from, to) + static_cast<double>(jumps[from].anywhere) / end_;
  }
  double transition(int from, int to) const {
    double all = 0;
    for (int other = 1; other <= end_; ++other) all += weight(from, other);
    return weight(from, to) / all;
  }

  // Positions count from 1, and 0 in a path is no link.
  void extend(std::vector<int> path, int at, double p) {
    const int j = static_cast<int>(path.size());
    path.push_back(j < steps_ ? 0 : end_);
    if (j == steps_) return count(path, p * transition(at, end_));
    extend(path, at, p * hmm.unlinked(j));
    for (int to = 1; to < end_; ++to) {
      path.back() = to;
      extend(path, to, p * transition(at, to) * hmm.emissions(j)[to - 1]);
    }
  }

  void count(const std::vector<int>& path, double p) {
    total += p;
    for (int j = 0, at = 0; j <= steps_; ++j) {
      const int to = path[j];
      if (to == 0) continue;
      if (j < steps_) posterior[j][to - 1] += p;
      const double near_share = near_weight(at, to) / weight(at, to);
      if (near_share > 0) near[at][to - at + Jumps::kReach] += p * near_share;
      anywhere[at] += p * (1 - near_share);
      at = to;
    }
  }

  int end_, steps_;
};

TEST(ForwardBackward, ExpectsWhatEveryAlignmentTogetherDoes) {
  for (const auto& [positions, steps] :
       {std::pair{1, 1}, {2, 5}, {3, 4}, {6, 3}, {11, 3}, {19, 2}}) {
    SCOPED_TRACE(positions);
    EveryAlignment plain(positions, steps, Random(positions));
    std::vector<Jumps> counts(positions + 1);
    std::vector<const Jumps*> tables;
    std::vector<Jumps*> counters;
    for (int i = 0; i <= positions; ++i) {
      tables.push_back(&plain.jumps[i]);
      counters.push_back(&counts[i]);
    }
    plain.hmm.run(tables);
    plain.hmm.count_jumps(counters);
    for (int j = 0; j < steps; ++j) {
      for (int i = 0; i < positions; ++i)
        EXPECT_NEAR(plain.hmm.posterior(j)[i], plain.posterior[j][i] / plain.total, 1e-5);
    }
    for (int i = 0; i <= positions; ++i) {
      EXPECT_NEAR(counts[i].anywhere, plain.anywhere[i] / plain.total, 1e-5);
      for (int k = 0; k < Jumps::kWidths; ++k)
        EXPECT_NEAR(counts[i].near[k], plain.near[i][k] / plain.total, 1e-5);
    }
  }
}

TEST(WordIndex, FoldsCaseAndPunctuationIntoWordsAndAccentsAndEndingsIntoStems) {
  WordIndex index;
  const auto word = [&](std::string_view text) { return index.word_of(index.add(text)); };
  const auto stem = [&](std::string_view text) { return index.stem_of(word(text)); };
  EXPECT_EQ(word("«Étage»,"), word("e\u0301tage"));
  EXPECT_NE(word("étage"), word("etagere"));
  EXPECT_EQ(stem("étage"), stem("etagere"));
  EXPECT_NE(stem("étage"), stem("étais"));
  EXPECT_NE(word(","), word("."));
  EXPECT_NE(word("ye'"), word("ye"));
  EXPECT_EQ(word("(C#)."), word("c#"));
  EXPECT_EQ(index.text_of(index.add("«Étage»,")), "«Étage»,");
}

std::map<int64_t, std::vector<int32_t>> pairs_of(const Bitext& bitext, int64_t thinning) {
  std::map<int64_t, std::vector<int32_t>> found;
  bitext.for_each_batch(thinning, [&](std::span<const Bitext::Pair> batch) {
    for (const Bitext::Pair& pair : batch) {
      std::vector<int32_t>& numbers = found[pair.index];
      numbers.push_back(static_cast<int32_t>(pair.spellings[kSourceSide].size()));
      for (const auto side : pair.spellings)
        numbers.insert(numbers.end(), side.begin(), side.end());
    }
  });
  return found;
}

TEST(Bitext, GivesTheSamePairsFromDiskAsFromMemory) {
  constexpr size_t kPairs = 20'000;  // more than a batch
  Bitext in_memory, on_disk(1000);
  for (Bitext* bitext : {&in_memory, &on_disk}) {
    Random random(1);
    for (size_t n = 0; n < kPairs; ++n) {
      BySide<std::vector<int32_t>> sides;
      for (std::vector<int32_t>& side : sides) {
        side.resize(random.below(4));
        for (int32_t& word : side) word = bitext->number_of(std::to_string(random.below(50)));
      }
      bitext->add(sides[0], sides[1]);
    }
  }
  EXPECT_EQ(pairs_of(on_disk, 1).size(), kPairs);
  EXPECT_EQ(pairs_of(on_disk, 1), pairs_of(in_memory, 1));
  const auto sample = pairs_of(on_disk, 8);
  EXPECT_NEAR(static_cast<double>(sample.size()), kPairs / 8.0, 200);
  EXPECT_TRUE(std::ranges::includes(pairs_of(in_memory, 4), sample));
}

TEST(HmmAligner, PlacesWordsThatItHasNotLearntFrom) {
  Bitext bitext;
  const auto numbers = [&](std::initializer_list<std::string_view> words) {
    std::vector<int32_t> found;
    for (const std::string_view word : words) found.push_back(bitext.number_of(word));
    return found;
  };
  const auto source = numbers({"Galicia", "dog", "xxx"}),
             target = numbers({"Galice", "chien", "yyy"});
  for (int n = 0; n < 20; ++n) {
    bitext.add(numbers({"dog", "runs"}), numbers({"chien", "court"}));
    bitext.add(numbers({"cat", "runs"}), numbers({"chat", "court"}));
    bitext.add(numbers({"a", "dog", "eats"}), numbers({"un", "chien", "mange"}));
  }
  const Bitext::Pair pair{0, {source, target}};
  Links links;
  HmmAligner(bitext, nullptr).align({&pair, 1}, [&](size_t /*i*/, const auto& posteriors) {
    links = best_links(posteriors[kTargetSide], 0.5);
  });
  EXPECT_EQ(links, (Links{{0, 0}, {1, 1}, {2, 2}}));
}

TEST(SmallJumps, SettleADoubtAndLeaveACertainty) {
  const UnitAttention attention{{0, {1}}, {1, {0.45, 0, 0, 0, 0, 0.55}}, {2, {1}}, {7, {1}}, {}};
  EXPECT_EQ(best_links(attention), (Links{{0, 0}, {2, 2}, {6, 1}, {7, 3}}));
  EXPECT_EQ(best_links(prefer_small_jumps(attention, 8)), (Links{{0, 0}, {1, 1}, {2, 2}, {7, 3}}));
}

}  // namespace
}  // namespace regard::testing
