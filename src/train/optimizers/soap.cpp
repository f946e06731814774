#include "train/optimizers/soap.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

namespace regard {
namespace {

constexpr int kMostColumns = 256, kMostRows = 128;  // in a basis
constexpr unsigned kRefreshEvery = 64, kObserveEvery = 4;
constexpr size_t kLanes = 8;

// The first bases are far from right, and are mended sooner.
bool refreshes_at(unsigned step) {
  return step % kRefreshEvery == 0 ||
         (step < kRefreshEvery && step > 2 && std::has_single_bit(step));
}

Tensor as_matrix(Tensor values, int rows, int cols, int first = 0) {
  return {values.address(0, first), rows, cols, cols, values.type, values.device};
}

Tensor as_row(Tensor matrix) { return as_matrix(matrix, 1, matrix.rows * matrix.cols); }

// In lanes, so that a compiler may use vectors without changing the order of the sum.
double inner_product(std::span<const double> a, std::span<const double> b) {
  std::array<double, kLanes> sums{};
  size_t i = 0;
  for (; i + kLanes <= a.size(); i += kLanes) {
#pragma GCC unroll 8
    for (size_t lane = 0; lane < kLanes; ++lane) sums[lane] += a[i + lane] * b[i + lane];
  }
  for (; i < a.size(); ++i) sums[0] += a[i] * b[i];
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

// Likewise. The terms come first, since a compiler cannot know that the two lie apart.
void add_multiple(std::span<double> sum, double factor, std::span<const double> other) {
  std::array<double, kLanes> terms;
  size_t i = 0;
  for (; i + kLanes <= sum.size(); i += kLanes) {
#pragma GCC unroll 8
    for (size_t lane = 0; lane < kLanes; ++lane) terms[lane] = factor * other[i + lane];
#pragma GCC unroll 8
    for (size_t lane = 0; lane < kLanes; ++lane) sum[i + lane] += terms[lane];
  }
  for (; i < sum.size(); ++i) sum[i] += factor * other[i];
}

// The modified method of Gram and Schmidt, on the rows of a square matrix.
void orthonormalize(std::span<double> matrix, size_t size) {
  for (size_t r = 0; r < size; ++r) {
    const std::span<double> row = matrix.subspan(r * size, size);
    for (size_t earlier = 0; earlier < r; ++earlier) {
      const std::span<const double> other = matrix.subspan(earlier * size, size);
      add_multiple(row, -inner_product(row, other), other);
    }
    const double length = std::sqrt(inner_product(row, row));
    for (double& value : row) value /= length;
  }
}

void add_bases(std::vector<Soap::Basis>& bases, Backend& backend, int count, bool of_rows) {
  const int most = of_rows ? kMostRows : kMostColumns;
  const int each = round_up(divide_up(count, divide_up(count, most)), 16);
  for (int first = 0; first < count; first += each) {
    const int size = std::min(each, count - first);
    Soap::Basis basis{of_rows, first, size, Block(2 * size * size, backend.real)};
    for (int i = 0; i < size; ++i) basis.vectors().set(i, i, 1);
    basis.memory.send_to(backend.device.get());
    bases.push_back(std::move(basis));
  }
}

}  // namespace

Tensor Soap::Basis::vectors() const { return as_matrix(memory.tensor(), size, size); }

Tensor Soap::Basis::moments() const { return as_matrix(memory.tensor(), size, size, size * size); }

Tensor Soap::Basis::part_of(Tensor matrix) const {
  return of_rows ? matrix.slice_rows(first, size) : matrix.slice_cols(first, size);
}

// A table that is only looked up costs a batch next to nothing, and turning it would cost much.
bool Soap::suits(const Weight& weight) {
  return weight.is_multiplied() && std::min(weight.value.rows, weight.value.cols) >= 8;
}

Soap::Matrix Soap::take_on(const Weight& weight) {
  const Tensor shape = weight.value;
  Matrix matrix{&weight};
  add_bases(matrix.bases, *backend_, shape.cols, false);
  matrix.column_bases = matrix.bases.size();
  if (weight.role != Role::tied) add_bases(matrix.bases, *backend_, shape.rows, true);
  const int widest = std::max(matrix.columns().front().size, std::min(shape.rows, kMostRows));
  const int room = 2 * round_up(std::max(shape.rows * shape.cols, widest * widest), 64);
  if (room > scratch_.tensor().cols) {
    scratch_ = Block(room, backend_->real);
    scratch_.send_to(backend_->device.get());
  }
  return matrix;
}

// Algorithm 3, with R and L for the bases of the columns and of the rows.
void Soap::set_direction(const Matrix& matrix, const Update& update, const Adam& adam) {
  const Tensor shape = matrix.weight->value;
  const auto shaped = [&](Tensor values) { return as_matrix(values, shape.rows, shape.cols); };
  const auto step = static_cast<unsigned>(adam.step);
  const Tensor gradient = shaped(update.gradients);
  Tensor turned = scratch(0, shape.rows, shape.cols), other = scratch(1, shape.rows, shape.cols);
  MatmulKernels& products = *backend_->products;

  // G' = L G R^T
  for (const Basis& R : matrix.columns())
    turn(products, R.part_of(turned), R.part_of(gradient), R.vectors(), false);
  for (const Basis& L : matrix.rows())
    turn(products, L.part_of(other), L.part_of(turned), L.vectors(), true);
  if (!matrix.rows().empty()) std::swap(turned, other);
  if (step % kObserveEvery == 0 || step < 4 * kObserveEvery) {
    for (const Basis& basis : matrix.bases) observe(basis, turned);
  }

  // N' = M / sqrt(V), which is a step of -1 from nothing. It leaves zeros in G'.
  backend_->updates->adam({.weights = as_row(other),
                           .gradients = as_row(turned),
                           .squared_norm = update.squared_norm,
                           .clip = update.clip,
                           .rate = -1,
                           .kept = 0},
                          {as_row(shaped(adam.m)), as_row(shaped(adam.v)), adam.beta1, adam.beta2,
                           adam.epsilon, adam.step});

  // N = L^T N' R
  for (const Basis& L : matrix.rows()) {
    const WeightGradTerm factors{L.vectors(), L.part_of(other)};
    products.add_weight_gradient(L.part_of(turned), {&factors, 1});
  }
  if (matrix.rows().empty()) turned = other;
  for (const Basis& R : matrix.columns()) {
    products.multiply(R.part_of(gradient), R.part_of(turned),
                      packed(products, R.vectors(), Pass::backward), {});
  }

  if (refreshes_at(step)) refresh(matrix, shaped(adam.m), shaped(adam.v));
}

void Soap::turn(MatmulKernels& products, Tensor y, Tensor x, Tensor vectors, bool of_rows) {
  if (of_rows) return products.multiply(y, vectors, packed(products, x, Pass::backward), {});
  products.multiply(y, x, packed(products, vectors, Pass::forward), {});
}

// The paper keeps the moments in the weights' own basis. In this one they are nearly diagonal, so
// bf16 does not lose the small ones beside the large.
void Soap::observe(const Basis& basis, Tensor gradient) {
  const Tensor part = basis.part_of(gradient);
  MatmulKernels& products = *backend_->products;
  if (basis.of_rows)
    return products.multiply_add(basis.moments(), part, packed(products, part, Pass::forward));
  const WeightGradTerm factors{part, part};
  products.add_weight_gradient(basis.moments(), {&factors, 1});
}

// Algorithm 4: one step of the power method.
void Soap::refresh(const Matrix& matrix, Tensor m, Tensor v) {
  const std::vector<Basis>& bases = matrix.bases;
  std::vector<std::vector<double>> vectors(bases.size());
  for (size_t b = 0; b < bases.size(); ++b) vectors[b] = stretched(bases[b]);
  const auto count = static_cast<int>(bases.size());
  const auto straighten = [&](int b, int /*worker*/) { orthonormalize(vectors[b], bases[b].size); };
  if (backend_->workers) {
    backend_->workers->run(count, straighten);
  } else {
    for (int b = 0; b < count; ++b) straighten(b, 0);
  }
  for (size_t b = 0; b < bases.size(); ++b) adopt(bases[b], vectors[b], m, v);
}

// Each vector times the moments, from the one with the largest variance on.
std::vector<double> Soap::stretched(const Basis& basis) {
  const int n = basis.size;
  const std::vector<double> moments = download<double>(basis.moments());
  std::vector<double> old = download<double>(basis.vectors()), variances(n);
  for (size_t i = 0; i < variances.size(); ++i) variances[i] = moments[i * n + i];
  const double total = std::accumulate(variances.begin(), variances.end(), 0.0);
  if (!std::isnormal(total)) return old;

  turn(*backend_->products, scratch(0, n, n), basis.vectors(), basis.moments(), true);
  const std::vector<double> moved = download<double>(scratch(0, n, n));
  std::vector<int> order(n);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](int i) { return variances[i]; });
  constexpr double kStill = 1e-6;  // keeps the directions that no gradient has taken
  std::vector<double> vectors;
  vectors.reserve(old.size());
  for (const int i : order) {
    for (int c = i * n; c < (i + 1) * n; ++c) vectors.push_back(moved[c] / total + kStill * old[c]);
  }
  return vectors;
}

// Adam's means follow into the new basis, the second as the variances of independent terms would.
// They span many powers of ten, and a variance that was rounded to zero would make a huge step.
void Soap::adopt(const Basis& basis, std::span<const double> vectors, Tensor m, Tensor v) {
  const Tensor change = scratch(0, basis.size, basis.size);
  const Tensor fresh = scratch(1, basis.size, basis.size);
  upload<double>(fresh, vectors);
  MatmulKernels& products = backend_->products->floating();
  turn(products, change, fresh, basis.vectors(), false);
  backend_->rows->copy(basis.vectors(), fresh, Write::assign);
  backend_->rows->zero(basis.moments());

  const auto follow = [&](Tensor mean) {
    const Tensor part = basis.part_of(mean), turned = scratch(1, part.rows, part.cols);
    turn(products, turned, part, change, basis.of_rows);
    backend_->rows->copy(part, turned, Write::assign);
  };
  follow(m);
  std::vector<double> squares = download<double>(change);
  for (double& value : squares) value *= value;
  upload<double>(change, squares);
  follow(v);
}

const PackedMatrix& Soap::packed(MatmulKernels& products, Tensor matrix, Pass pass) {
  std::unique_ptr<PackedMatrix>& room = packed_[{&products, matrix.rows, matrix.cols, pass}];
  products.pack(room, matrix, pass);
  return *room;
}

Tensor Soap::scratch(int which, int rows, int cols) const {
  return as_matrix(scratch_.tensor(), rows, cols, which * scratch_.tensor().cols / 2);
}

}  // namespace regard
