#include <numeric>

#include "backend/twins.h"

namespace regard::testing {
namespace {

TEST_P(Tuned, AddScaled) {
  expect_twins_at_each_shape(1e-6, [](Backend& b, Tensors& t, int rows, int n) {
    const Tensor y = t.random(rows, n);
    b.rows->add_scaled(y, t.random(rows, n), 2.7);
  });
}

TEST_P(Tuned, RowMovesAndSums) {
  const auto calls = [](Backend& b, Tensors& t, int rows, int cols) {
    const Tensor x = t.random(rows, cols);
    const Tensor table = t.random(4, cols);
    const Tensor index = t.random_indices(rows, 1, -1, 4);
    b.rows->zero(t.random(rows, cols));
    b.rows->copy(t.random(rows, cols), x, Write::assign);
    b.rows->copy(t.random(rows, cols), x, Write::add);
    b.rows->gather(t.random(rows, cols), table, index);
    b.rows->scatter_add(table, x, index);
    b.rows->add_row_sum(t.random(1, cols), x);
  };
  const double tolerance = on_gpu() ? 2e-5 : 0;  // a GPU sums in another order
  expect_twins_at_each_shape(tolerance, calls);
  expect_twins(tolerance, [&](Backend& b, Tensors& t) { calls(b, t, 260, 131); });
  expect_twins(tolerance, [&](Backend& b, Tensors& t) { calls(b, t, 1100, 3); });
}

TEST_P(Tuned, Dropout) {
  expect_twins_at_each_shape(3e-7, [](Backend& b, Tensors& t, int rows, int cols) {
    const DropoutMask mask{t.random_indices(rows, 1, -1'000'000, 1'000'000), 0xfeedbeef, 0.3};
    const Tensor x = t.random(rows, cols);
    b.rows->dropout(t.random(rows, cols), x, mask, Write::assign);
    b.rows->dropout(t.random(rows, cols), x, mask, Write::add);
  });
}

double share_dropped_in_both(Tensor a, Tensor b) {
  double count = 0;
  for (int r = 0; r < a.rows; ++r) {
    for (int c = 0; c < a.cols; ++c) count += a.get(r, c) == 0 && b.get(r, c) == 0 ? 1 : 0;
  }
  return count / static_cast<double>(a.size());
}

TEST(DropoutMasks, HaveTheirRateAndAreIndependent) {
  constexpr int kSide = 200;
  constexpr double kRate = 0.3;
  Tensors t;
  std::vector<int> row_keys(kSide);
  std::iota(row_keys.begin(), row_keys.end(), 0);
  const auto draw = [&](std::string_view site) {
    const Tensor y = t.filled(kSide, kSide, 1 - kRate);
    const auto key = static_cast<uint32_t>(Random(1).at(site).bits());
    make_cpu_backend({}).rows->dropout(y, y, {t.indices(row_keys), key, kRate}, Write::assign);
    return y;
  };
  const Tensor y = draw("encoder");
  for (const double value : download<double>(y.slice_rows(0, 1))) {
    EXPECT_TRUE(value == 0 || is_near(value, 1, 1e-6)) << value;
  }
  // Each bound is about four standard deviations.
  EXPECT_NEAR(share_dropped_in_both(y, y), kRate, 0.01);
  EXPECT_NEAR(share_dropped_in_both(y, draw("decoder")), kRate * kRate, 0.006);
  for (const int lag : {1, 2, 16}) {
    const int rest = kSide - lag;
    EXPECT_NEAR(share_dropped_in_both(y.slice_rows(0, rest), y.slice_rows(lag, rest)),
                kRate * kRate, 0.007);
    EXPECT_NEAR(share_dropped_in_both(y.slice_cols(0, rest), y.slice_cols(lag, rest)),
                kRate * kRate, 0.007);
  }
}

}  // namespace
}  // namespace regard::testing
