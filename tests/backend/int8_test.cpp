#include "tensor/int8.h"

#include <array>
#include <cmath>

#include "backend/cpu/kernels.h"
#include "backend/cpu/matmul/low_precision.h"
#include "backend/twins.h"

namespace regard::testing {
namespace {

class Int8Rows {
 public:
  explicit Int8Rows(Tensor reals, bool narrow = false)
      : words_(size_t{1} * reals.rows * int8_stride(reals.cols) / 4),
        tensor_{reinterpret_cast<std::byte*>(words_.data()), reals.rows, reals.cols,
                int8_stride(reals.cols), DType::i8} {
    for (int r = 0; r < reals.rows; ++r) {
      tensor_.scale(r) =
          (narrow ? quantize_narrow_row : quantize_row)(tensor_.row<int8_t>(r), reals, r);
    }
  }

  Tensor tensor() const { return tensor_; }

 private:
  std::vector<float> words_;
  Tensor tensor_;
};

TEST(Int8Rounding, ScalesTheLargestTo127AndLeavesZerosAlone) {
  Tensors t;
  const Int8Rows rows(t.of({-2.54, 1, 0.011, 0, 0, 0}, 2));
  const auto bytes = [&](int r) {
    return std::vector<int>(rows.tensor().row<int8_t>(r), rows.tensor().row<int8_t>(r) + 3);
  };
  EXPECT_EQ(bytes(0), (std::vector{-127, 50, 1}));
  EXPECT_FLOAT_EQ(rows.tensor().scale(0), 0.02F);
  EXPECT_EQ(bytes(1), (std::vector{0, 0, 0}));
  EXPECT_EQ(rows.tensor().scale(1), 0);
}

TEST(Int8Rounding, NarrowRowsGetNoCoarserAScaleThanTheyNeed) {
  Tensors t;
  const Tensor reals = t.random(50, 203);
  const Int8Rows rows(reals, true);
  for (int r = 0; r < reals.rows; ++r) {
    const std::span<const int8_t> bytes(rows.tensor().row<int8_t>(r), reals.cols);
    EXPECT_LE(Narrow::excess(bytes), 1);
    EXPECT_GT(Narrow::excess(bytes), 0.95);
    const double scale = rows.tensor().scale(r);
    for (int c = 0; c < reals.cols; ++c) EXPECT_NEAR(bytes[c], reals.get(r, c) / scale, 0.501);
  }
}

class Int8 : public ::testing::TestWithParam<size_t> {
 protected:
  static std::unique_ptr<MatmulKernels> make(int threads, size_t kernel = GetParam()) {
    const cpu::Team team(threads);
    return cpu::with_int8(team, cpu::int8_kernels()[kernel], cpu::make_products(team));
  }
};

INSTANTIATE_TEST_SUITE_P(, Int8, ::testing::Range<size_t>(0, cpu::int8_kernels().size()),
                         [](const auto& kernel) {
                           return std::string(cpu::int8_kernels()[kernel.param].name);
                         });

Tensors run_layer(MatmulKernels& products, int rows, int inputs, int outputs, bool narrow) {
  Tensors t;
  const Int8Rows w(t.dense(outputs, inputs), narrow);
  const Tensor x = t.random(rows, inputs, 3);
  const Tensor bias = t.random(1, outputs);
  std::unique_ptr<PackedMatrix> packed;
  products.pack(packed, w.tensor(), Pass::forward);
  products.multiply(t.random(rows, outputs), x, *packed, {});
  products.multiply(t.random(rows, outputs), x, *packed, bias);
  products.multiply_add(t.random(rows, outputs), x, *packed);
  products.pack_int8_rows(packed, w.tensor(), t.random_indices(70, 1, -1, outputs));
  products.multiply(t.random(rows, 70), x, *packed, {});
  return t;
}

// Around a tile's 2 to 6 rows, a word's 4 inputs, a panel's 8 to 64 outputs and a patch's 132 rows.
TEST_P(Int8, ProductsEqualTheReferenceAndEachOther) {
  constexpr int kSizes[][3] = {{0, 8, 8},    {1, 1, 1},     {2, 9, 15},  {5, 16, 33},  {6, 35, 64},
                               {7, 130, 65}, {13, 259, 97}, {133, 8, 9}, {40, 66, 450}};
  for (const auto& [rows, inputs, outputs] : kSizes) {
    for (const bool narrow : {false, true}) {
      SCOPED_TRACE(::testing::Message()
                   << rows << " rows, " << inputs << " to " << outputs << ", narrow " << narrow);
      const Tensors expected =
          run_layer(*make_reference_backend(DType::f32).products, rows, inputs, outputs, narrow);
      const Tensors actual = run_layer(*make(1), rows, inputs, outputs, narrow);
      for (size_t i = 0; i < actual.all().size(); ++i) {
        EXPECT_TRUE(near(actual.all()[i], expected.all()[i], 1e-6)) << "tensor " << i;
      }
      EXPECT_TRUE(actual.gaps_are_intact());
      EXPECT_TRUE(run_layer(*make(3, cpu::int8_kernels().size() - 1), rows, inputs, outputs, narrow)
                      .same_bits_as(actual));
    }
  }
}

TEST_P(Int8, TheLargestFactorsDoNotSaturate) {
  Tensors t;
  const auto products = make(1);
  for (const double weight : {-1, 1}) {
    for (const double input : {-1, 1}) {
      std::unique_ptr<PackedMatrix> packed;
      products->pack(packed, Int8Rows(t.filled(1, 1000, weight)).tensor(), Pass::forward);
      const Tensor y = t.random(1, 1);
      products->multiply(y, t.filled(1, 1000, input), *packed, {});
      EXPECT_TRUE(holds(y, {1000 * weight * input}));
    }
  }
}

// As in fp32. Rounding must not hide it, wherever it falls among the vectors and their tail.
TEST_P(Int8, AnInputThatIsNotFiniteMakesItsOwnRowNaN) {
  constexpr int kInputs = 35;
  const auto tuned = make(1);
  const Backend reference = make_reference_backend(DType::f32);
  for (MatmulKernels* products : {tuned.get(), reference.products.get()}) {
    Tensors t;
    const Int8Rows ones(t.filled(1, kInputs, 1));
    std::unique_ptr<PackedMatrix> packed;
    products->pack(packed, ones.tensor(), Pass::forward);
    for (const double bad : {std::nan(""), -std::nan(""), HUGE_VAL, -HUGE_VAL}) {
      for (int column = 0; column < kInputs; ++column) {
        const Tensor x = t.filled(2, kInputs, 127), y = t.random(2, 1);
        x.set(0, column, bad);
        products->multiply(y, x, *packed, {});
        ASSERT_TRUE(std::isnan(y.get(0, 0))) << bad << " in column " << column;
        ASSERT_FLOAT_EQ(y.get(1, 0), 127 * kInputs);
      }
    }
  }
}

// Each pattern is at a limit of narrowness, or just beyond it.
TEST_P(Int8, SumsAreExactOnBothSidesOfNarrow) {
  const std::pair<std::array<int8_t, 16>, bool> kPatterns[] = {
      {{127, 1, 64, 64, 64, 64, 127, 1, 1, 1, 2}, true},
      {{127, 1, 64, 64, 64, 64, 127, 1, 1, 1, 2, 0, 1}, false},
      {{127, 1, 64, 64, 64, 64, 127, 1, 1, 1, 2, 0, 0, 0, 0, 1}, false},
      {{127, 2}, false}};
  const auto products = make(1);
  for (const auto& [pattern, is_narrow] : kPatterns) {
    EXPECT_EQ(Narrow::excess(pattern) <= 1, is_narrow);
    for (const int sign : {-1, 1}) {
      Tensors t;
      // Only the last row of the last panel has it.
      const Tensor reals = t.filled(40, 16, 0);
      double total = 0;
      for (int c = 0; c < 16; ++c) {
        reals.set(39, c, sign * pattern[c]);
        total += sign * pattern[c];
      }
      std::unique_ptr<PackedMatrix> packed;
      products->pack(packed, Int8Rows(reals).tensor(), Pass::forward);
      for (const double input : {-127, 127}) {
        const Tensor y = t.random(1, 40);
        products->multiply(y, t.filled(1, 16, input), *packed, {});
        EXPECT_EQ(y.get(0, 39), total * input);
      }
    }
  }
}

TEST_P(TunedCpu, GatherFromInt8) {
  expect_twins_at_each_shape(0, [](Backend& b, Tensors& t, int rows, int cols) {
    const Int8Rows table(t.dense(5, cols));
    b.rows->gather(t.random(rows, cols), table.tensor(), t.random_indices(rows, 1, -1, 5));
  });
}

}  // namespace
}  // namespace regard::testing
