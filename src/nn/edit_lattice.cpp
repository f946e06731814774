#include "nn/edit_lattice.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "tensor/kernels/copying.h"

namespace regard {
namespace {

// A token that only a copy can write may be wanted where there is none to copy. Its pair must not
// have an infinite loss.
constexpr double kUnwritable = -40;
constexpr double kNegligible = -36;  // beside 0, in a sum of doubles

double log_sum(double a, double b) {
  if (a < b) std::swap(a, b);
  return b - a < kNegligible ? a : a + std::log1p(std::exp(b - a));
}

struct Arc {
  int column = -1;
  int advance = 0;  // of the pointer
  double log_probability = kImpossible;
};

// The actions of cell i that write `token`.
std::array<Arc, 3> arcs_for(const EditCells& cells, int i, int32_t token) {
  const int V = cells.actions.cols / 2;
  const bool is_end = i + 1 == cells.actions.rows;
  const auto arc = [&](bool exists, int column, int advance) {
    return exists ? Arc{column, advance, cells.actions.get(i, column)} : Arc{};
  };
  if (token == 0) return {arc(is_end, 0, 0)};
  return {token < V ? arc(true, token, 0) : Arc{.log_probability = kUnwritable},
          arc(!is_end && cells.copies[i] == token, V, 1), arc(!is_end && token < V, V + token, 1)};
}

// The exponential of a float is several times as fast, and as exact as the actions are.
template <class Real>
void add_scaled(std::span<double> sums, const Real* logs, double log_scale) {
  constexpr Real kLeast = -80;
  for (size_t c = 0; c < sums.size(); ++c) {
    const auto term = static_cast<Real>(logs[c] + log_scale);
    if (term > kLeast) sums[c] += std::exp(term);
  }
}

void add_probabilities(std::span<double> sums, Tensor logs, int row, double log_scale) {
  if (logs.type == DType::f64) return add_scaled(sums, logs.row<double>(row), log_scale);
  add_scaled(sums, logs.row<float>(row), log_scale);
}

}  // namespace

Pointer::Pointer(int places) : alpha_(places, kImpossible), matches_(places) { alpha_[0] = 0; }

void Pointer::delete_letters(const EditCells& cells) {
  for (int i = 1; i < std::ssize(alpha_); ++i)
    alpha_[i] = log_sum(alpha_[i], alpha_[i - 1] + cells.actions.get(i - 1, 0));
}

void Pointer::predict(const EditCells& cells, std::span<double> log_probabilities) const {
  const int V = cells.actions.cols / 2;
  const int S = cells.actions.rows - 1;
  const std::span<double> p = log_probabilities;
  std::ranges::fill(p, 0);
  for (int i = 0; i <= S; ++i) {
    if (alpha_[i] < 2 * kNegligible) continue;
    add_probabilities(p.subspan(1, V - 1), cells.actions.slice_cols(1, V - 1), i, alpha_[i]);
    if (i == S) break;
    add_probabilities(p.subspan(1, V - 1), cells.actions.slice_cols(V + 1, V - 1), i, alpha_[i]);
    if (cells.copies[i] >= 0) p[cells.copies[i]] += std::exp(alpha_[i] + cells.actions.get(i, V));
  }
  for (double& value : p) value = value > 0 ? std::log(value) : kImpossible;
  p[0] = alpha_[S] + cells.actions.get(S, 0);
}

double Pointer::write(const EditCells& cells, int32_t token, std::vector<double>* where) {
  std::vector<double> next(alpha_.size(), kImpossible);
  double total = kImpossible;
  for (int i = 0; i < std::ssize(alpha_); ++i) {
    double here = kImpossible;
    for (const Arc& arc : arcs_for(cells, i, token)) {
      next[i + arc.advance] = log_sum(next[i + arc.advance], alpha_[i] + arc.log_probability);
      here = log_sum(here, alpha_[i] + arc.log_probability);
    }
    total = log_sum(total, here);
    alpha_[i] = here;
  }
  for (size_t i = 0; where != nullptr && i < alpha_.size(); ++i)
    where->push_back(std::exp(alpha_[i] - total));
  for (size_t i = alpha_.size(); i-- > 0;) {
    alpha_[i] = std::max(kImpossible, next[i] - total);
    matches_[i] = i > 0 && cells.copies[i - 1] == token ? matches_[i - 1] + 1 : 0;
  }
  return total;
}

// The backward variable of Graves (2012), section 2.4. The gradient of a cell's logits is its
// softmax, times the chance that the pointer was there, less the chance of each action that it
// took.
void set_edit_gradient(std::span<const EditStep> steps, double scale, double smoothing) {
  constexpr double kUnvisited = 1e-12;
  const int places = steps.front().cells.actions.rows;
  std::vector<double> later(places), beta(places), row;
  for (size_t t = steps.size(); t-- > 0; later.swap(beta)) {
    const auto& [cells, gradient, alpha, token, log_probability] = steps[t];
    for (int i = places - 1; i >= 0; --i) {
      std::array<Arc, 4> ways;
      std::ranges::copy(arcs_for(cells, i, token), ways.begin());
      for (Arc& way : ways) way.log_probability += later[i + way.advance] - log_probability;
      if (i + 1 < places) ways.back() = {0, 1, cells.actions.get(i, 0) + beta[i + 1]};
      beta[i] = kImpossible;
      for (const Arc& way : ways) beta[i] = log_sum(beta[i], way.log_probability);
      if (std::exp(alpha[i] + beta[i]) < kUnvisited) continue;

      row.assign(gradient.cols, 0);
      double visits = 0;
      for (const Arc& way : ways) {
        if (way.column < 0) continue;
        const double taken = std::exp(alpha[i] + way.log_probability);
        row[way.column] -= (1 - smoothing) * taken;
        visits += taken;
      }
      if (visits == 0) continue;
      add_probabilities(row, cells.actions, i, std::log(visits));
      const Tensor actions = cells.actions;
      const auto is_open = [&](int c) { return actions.get(i, c) > kImpossible / 2; };
      int open = 0;
      for (int c = 0; c < gradient.cols; ++c) open += is_open(c) ? 1 : 0;
      for (int c = 0; c < gradient.cols; ++c)
        gradient.set(i, c, scale * (row[c] - (is_open(c) ? smoothing * visits / open : 0)));
    }
  }
}

}  // namespace regard
