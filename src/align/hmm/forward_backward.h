#pragma once

#include <array>
#include <span>
#include <vector>

#include "regard/results.h"

namespace regard {

// Where the next word's link goes from the last one's: a few positions either way, or anywhere.
// These are probabilities or expected counts.
struct Jumps {
  static constexpr int kReach = 7;
  static constexpr int kWidths = 2 * kReach + 1;

  std::array<float, kWidths> near{};  // from -kReach to kReach
  float anywhere = 0;

  // A slight preference for the next position, to start from.
  static Jumps first_guess();
  void add(const Jumps& other, float weight = 1);
  float total() const;
};

// The HMM of Vogel, Ney and Tillmann (1996), with Och and Ney's (2003) empty word. The I words of
// one side emit the J words of the other, in turn:
//
//   p(f, a | e) = product over j of  p(a_j | a_j-1) t(f_j | e_a_j)
//
// A word that has no link leaves the position as it was. The first jump is from before the
// sentence, and a last one goes past its end.
class ForwardBackward {
 public:
  // Memory goes by the product of the two lengths, and is 80 MB for this many on each side.
  static constexpr int kMostWords = 2000;

  // Makes room for a pair, with every emission 0.
  void reset(int positions, int steps);

  // t(f_j | e_i) for each i.
  std::span<float> emissions(int j) { return {row(emissions_, j) + 1, size()}; }
  // The probability of leaving f_j unlinked, and of emitting it so, over that of making a link.
  float& unlinked(int j) { return unlinked_[j]; }

  // `from` has I + 1: for the start, and for each word. No `anywhere` may be 0, and each step needs
  // an emission or an unlinked() above 0.
  void run(std::span<const Jumps* const> from);
  // As if all jumps were equally likely, which is IBM Model 1.
  void run_without_jumps();

  // After either: p(a_j = i | f, e) for each i.
  std::span<const float> posterior(int j) const { return {row(posterior_, j) + 1, size()}; }
  float unlinked_posterior(int j) const;
  // For every j, without the negligible weights at a row's ends.
  std::vector<AttentionRow> posteriors() const;
  // After run(): adds the expected jumps from each place to its counts.
  void count_jumps(std::span<Jumps* const> from) const;

 private:
  static constexpr int kMargin = Jumps::kReach + 1;

  size_t size() const { return positions_; }
  // A row has the start, the words and the end. Zeros on both sides take the jumps that leave it.
  size_t start_of(int r) const { return kMargin + static_cast<size_t>(r) * (width_ + kMargin); }
  float* row(std::vector<float>& table, int r) const { return &table[start_of(r)]; }
  const float* row(const std::vector<float>& table, int r) const { return &table[start_of(r)]; }
  void clear(std::vector<float>& table, int rows) const { table.assign(start_of(rows), 0); }
  void set_transitions(std::span<const Jumps* const> from);
  void forward();
  void backward();

  int positions_ = 0, steps_ = 0, width_ = 0;
  std::vector<float> emissions_, unlinked_;
  std::vector<float> transitions_;  // a row for each width of jump, then one for `anywhere`
  std::vector<float> alpha_;        // before each step, linked there or resting there; sums to 1
  std::vector<float> scales_;       // that made it so
  std::vector<float> onward_, onward_totals_;  // t(f_j | e_i) beta_j(i) scale_j
  std::vector<float> beta_;
  std::vector<float> posterior_;
};

}  // namespace regard
