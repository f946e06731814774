#include "autoconfig/budget.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace regard {
namespace {

constexpr double kTwoCores = 100e9;   // operations a second, with AVX2
constexpr double kWordList = 80'000;  // target tokens in the data that the rules are anchored to
constexpr std::array kHiddenSizes{64, 96, 128, 192, 256, 320, 384, 448, 512, 640, 768, 1024};

// 6 for each weight that a token passes through. A recurrent network is taken to be Luong's.
double operations_in_epoch(const Workload& work, int hidden_size, int subwords) {
  const double n = hidden_size;
  const double outputs = work.outputs > 0 ? work.outputs : subwords;
  if (work.is_transformer) {
    // Either token has six square matrices of attention, and the feed-forward layer's two.
    const double layers = work.layers * (6 + 2 * kFeedForwardFactor) * n * n;
    return 6 * work.pairs *
           (work.source_length * layers + work.target_length * (layers + n * outputs));
  }
  const double e = embedding_size_for(hidden_size, work.sentences);
  const double m = work.sentences ? e : n;
  const double upper = work.layers - 1;
  const double encoder = 4 * n * (e + n / 2) + upper * 6 * n * n + n * n;
  const double decoder = 4 * n * (e + m + n) + upper * 8 * n * n + 2 * n * m + m * outputs;
  return 6 * work.pairs * (work.source_length * encoder + work.target_length * decoder);
}

// Small products and frequent updates are slow for their arithmetic. A network of `half_speed_size`
// takes twice as long as that in batches of 16.
double slowness(const Workload& work, double hidden_size, double half_speed_size) {
  return 1 + 16.0 / work.batch * std::pow(half_speed_size / hidden_size, 3);
}

// Of one member.
double operations_in_word_epoch(const Workload& work, int hidden_size, int encoder_layers) {
  const double n = hidden_size;
  double operations = operations_in_epoch(work, hidden_size, 0);
  operations += 6 * work.pairs * work.source_length * (encoder_layers - 1) * 6 * n * n;
  if (work.has_pointer) {
    const double joint = (work.source_length + 1) * n * 2 * work.outputs;
    operations += 6 * work.target_tokens() * (joint - (work.copies ? 2 : 5) * n * n);
  }
  return operations * slowness(work, n, 128);
}

// The smallest if none fits.
template <class Fits>
int largest_size(const Fits& fits) {
  const auto found = std::find_if(kHiddenSizes.rbegin(), kHiddenSizes.rend(), fits);
  return found != kHiddenSizes.rend() ? *found : kHiddenSizes.front();
}

// How many networks have time to learn, if all the cores together could train one `runs` times
// over. A core takes whole members, so each gets as many.
int members_for(double runs, int cores, int most) {
  constexpr double kEnough = 0.75;  // of its epochs, for a member to be worth having
  if (cores == 0) return 0;
  const double for_each_core = runs * processor_speed(1, false) / processor_speed(cores, false);
  const auto each = static_cast<int>(std::min<double>(for_each_core + 1 - kEnough, most));
  const int members = std::min(most, cores * each);
  return cores < most ? members - members % cores : members;
}

}  // namespace

double processor_speed(int threads, bool bf16) {
  return kTwoCores * std::pow(std::min(threads, 16) / 2.0, 0.8) * (bf16 ? 3 : 1);
}

double operations_by_default(double pairs) { return 100 * kTwoCores * std::pow(pairs / 800, 0.75); }

int embedding_size_for(int hidden_size, bool sentences) {
  return std::max(1, sentences ? std::min(256, hidden_size) : std::min(128, hidden_size / 2));
}

// What time is lacking is shared between a smaller model and fewer epochs. Sentences first give up
// their later epochs, which add less than width does.
Budget plan_budget(const Workload& work, double operations, int cores) {
  const double scale = work.target_tokens() / kWordList;
  const double epochs = std::min(150.0, 50 * std::pow(scale, -0.47));
  const double useful = std::max(work.is_transformer ? 128.0 : 192.0,
                                 295 * std::pow(scale, 0.3) / std::sqrt(work.layers));
  const int largest = largest_size([&](int size) { return size <= useful; });
  // Rare pieces are learnt badly, so the vocabulary grows with the root of the text.
  const double pieces = std::min(8000.0, 10 * std::sqrt(work.target_tokens()));

  const double ideal = epochs * operations_in_epoch(work, largest, static_cast<int>(pieces));
  const double needed = work.sentences ? std::max(8.0, 250'000 / work.pairs) : epochs;
  const double kept = std::min(epochs, std::max(needed, epochs * operations / ideal));
  const double share = std::min(1.0, operations / ideal * epochs / kept);
  Budget budget{.subwords = static_cast<int>(pieces * std::pow(share, 0.25)),
                .epochs = kept * std::sqrt(share),
                .epochs_to_converge = epochs};
  budget.hidden_size = largest_size([&](int size) {
    return size <= largest &&
           budget.epochs * operations_in_epoch(work, size, budget.subwords) <= 1.001 * operations;
  });
  budget.short_of_time = budget.hidden_size < largest;
  // Each member slows translating too.
  constexpr int kMostMembers = 4;
  const double runs = operations / ideal / slowness(work, largest, 192);
  if (work.sentences && !work.is_transformer && runs >= 2)
    budget.members = std::max(1, members_for(runs, cores, kMostMembers));
  return budget;
}

Budget plan_word_budget(const Workload& work, double operations, int cores) {
  constexpr int kMostMembers = 8;
  const double tokens = work.target_tokens();
  const int largest = tokens < 3e3   ? 96
                      : tokens < 4e4 ? 128
                      : tokens < 2e5 ? 192
                      : tokens < 5e5 ? 256
                                     : 384;
  const double epochs =
      (work.has_soap ? 0.5 : 1) *
      std::min(400.0, std::max((work.copies ? 400 : 280) * std::pow(work.pairs / 100, -0.62),
                               150 * std::pow(work.pairs, -0.15)));
  Budget budget{.hidden_size = largest, .epochs = epochs, .epochs_to_converge = epochs};
  if (work.has_pointer && work.layers == 1 && tokens >= 4e4) budget.encoder_layers = 2;
  const auto epoch = [&](int size) {
    return operations_in_word_epoch(work, size, budget.encoder_layers);
  };

  const double share = operations / (epochs * epoch(largest));
  if (const int members = members_for(share, cores, kMostMembers); members > 0) {
    budget.members = members;
  } else if (share < 1) {
    budget.epochs *= std::sqrt(share);
    budget.hidden_size = largest_size(
        [&](int size) { return size <= largest && budget.epochs * epoch(size) <= operations; });
    budget.short_of_time = budget.hidden_size < largest;
  }
  return budget;
}

}  // namespace regard
