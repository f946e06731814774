#include <array>
#include <bit>
#include <cmath>

#include "backend/cpu/convert.h"
#include "backend/cpu/kernels.h"
#include "backend/cpu/matmul/low_precision.h"
#include "backend/twins.h"
#include "regard/error.h"

namespace regard::testing {
namespace {

struct Sizes {
  int rows, inputs, outputs;
};

// Around a tile's 6 rows, a panel's 2 to 32 columns, a block's 192 rows and its depth of 256, and
// the 256 rows and depth of 1024 of one bf16 call. Each size takes each role in one of the passes.
// At the last, oneDNN would prefer another layout than the packed one when it has three threads.
constexpr Sizes kSizes[] = {{0, 9, 9},      {1, 1, 1},    {1, 33, 32},  {2, 16, 15},  {5, 17, 16},
                            {6, 32, 31},    {7, 3, 33},   {11, 48, 65}, {13, 255, 8}, {4, 256, 17},
                            {3, 257, 33},   {9, 35, 515}, {191, 9, 8},  {192, 5, 17}, {193, 17, 9},
                            {2, 9, 192},    {3, 9, 193},  {257, 33, 9}, {1030, 8, 9}, {4, 128, 128},
                            {33, 260, 100}, {40, 8, 450}, {3, 1031, 9}};

::testing::Message describe(Sizes sizes) {
  return ::testing::Message() << sizes.rows << " rows, " << sizes.inputs << " to " << sizes.outputs;
}

std::unique_ptr<PackedMatrix> packed(MatmulKernels& products, Tensor weight, Pass pass) {
  std::unique_ptr<PackedMatrix> matrix;
  products.pack(matrix, weight, pass);
  return matrix;
}

// Every product of a layer. `prepare` sees each operand first.
void run_layer(MatmulKernels& products, Tensors& t, Sizes sizes, void (*prepare)(Tensor),
               bool aligned = false) {
  const auto [rows, inputs, outputs] = sizes;
  const Tensor w = t.random(outputs, inputs);
  const Tensor x = aligned ? t.aligned(rows, inputs) : t.random(rows, inputs);
  const Tensor dy = aligned ? t.aligned(rows, outputs) : t.random(rows, outputs);
  for (const Tensor operand : {w, x, dy}) prepare(operand);

  const Tensor bias = t.random(1, outputs);
  const auto forward = packed(products, w, Pass::forward);
  products.multiply(t.random(rows, outputs), x, *forward, {});
  products.multiply(t.random(rows, outputs), x, *forward, bias);
  products.multiply_add(t.random(rows, inputs), dy, *packed(products, w, Pass::backward));

  const int few = rows / 3;
  const WeightGradTerm uses[] = {{dy.slice_rows(0, few), x.slice_rows(0, few)},
                                 {dy.slice_rows(few, rows - few), x.slice_rows(few, rows - few)}};
  products.add_weight_gradient(t.dense(outputs, inputs), uses);
}

void leave(Tensor /*x*/) {}

void expect_rows_independent(Tensors t, MatmulKernels& batched, MatmulKernels& single,
                             double tolerance) {
  const Tensor x = t.random(200, 259);
  const Tensor bias = t.random(1, 37);
  const auto w = packed(batched, t.random(37, 259), Pass::forward);
  const Tensor all = t.random(200, 37);
  batched.multiply(all, x, *w, bias);
  for (int count = 1; count <= 13; ++count) {
    const int first = count * 14;
    const Tensor some = t.random(count, 37);
    single.multiply(some, x.slice_rows(first, count), *w, bias);
    EXPECT_TRUE(near(some, all.slice_rows(first, count), tolerance)) << count << " rows";
  }
}

void expect_repacking_takes_new_values(Tensors t, MatmulKernels& products) {
  for (const Pass pass : {Pass::forward, Pass::backward}) {
    auto w = packed(products, t.random(9, 9), pass);
    products.pack(w, t.filled(9, 9, 2), pass);
    const Tensor y = t.random(1, 9);
    products.multiply(y, t.filled(1, 9, 1), *w, {});
    EXPECT_TRUE(near(y, t.filled(1, 9, 18), 0));
  }
}

TEST_P(Tuned, Products) {
  for (const Sizes& sizes : kSizes) {
    SCOPED_TRACE(describe(sizes));
    expect_twins(3e-5, [&](Backend& b, Tensors& t) {
      run_layer(*b.products, t, sizes, leave);
      b.products->set_training(true);
      if (on_gpu()) run_layer(*b.products, t, sizes, leave);
    });
  }
}

TEST_P(Tuned, ProductRowHasTheSameBitsInAnyBatch) {
  const Backend backend = tuned(3);
  const Backend other = tuned(1);
  expect_rows_independent(Tensors(backend), *backend.products,
                          *(on_gpu() ? backend : other).products, 0);
}

TEST_P(Tuned, RepackingTakesNewValues) {
  const Backend backend = tuned();
  expect_repacking_takes_new_values(Tensors(backend), *backend.products);
}

TEST(Bf16Rounding, IsToNearestWithTiesToEven) {
  const std::pair<uint32_t, uint16_t> cases[] = {
      {0x3f807fff, 0x3f80}, {0x3f808000, 0x3f80}, {0x3f808001, 0x3f81}, {0x3f818000, 0x3f82},
      {0xbf808000, 0xbf80}, {0xbf818000, 0xbf82}, {0x3fffffff, 0x4000}, {0x80000000, 0x8000},
      {0x7f7fffff, 0x7f80}, {0xff800000, 0xff80}, {0x7f800001, 0x7fc0}, {0xffffffff, 0x7fc0}};
  constexpr int kCount = 19;  // whole vectors and a remainder
  for (const auto& [bits, rounded] : cases) {
    const std::vector from(kCount, std::bit_cast<float>(bits));
    std::vector<uint16_t> narrow(kCount + 1, 1);
    std::vector<float> wide(kCount);
    cpu::round_to_bf16(narrow.data(), from.data(), kCount);
    cpu::round_to_bf16(wide.data(), from.data(), kCount);
    for (int i = 0; i < kCount; ++i) {
      ASSERT_EQ(narrow[i], rounded) << std::hex << bits;
      ASSERT_EQ(std::bit_cast<uint32_t>(wide[i]), uint32_t{rounded} << 16) << std::hex << bits;
    }
    EXPECT_EQ(narrow.back(), 1);
  }
}

// Our own products, oneDNN's, and oneDNN's on a processor without bf16.
class Bf16 : public ::testing::TestWithParam<std::string> {
 protected:
  static std::unique_ptr<MatmulKernels> make(int threads) {
    const cpu::Team team(threads);
#if defined(__x86_64__)
    if (GetParam() == "own") return cpu::make_bf16_products(team, cpu::make_products(team));
#endif
    return cpu::make_onednn_products(
        team, cpu::make_products(team),
        GetParam() == "widened" ? cpu::Bf16Storage::widened : cpu::Bf16Storage::native);
  }

  void SetUp() override {
    if (GetParam() != "own" && !kHasOneDnn) GTEST_SKIP() << "this build has no oneDNN";
    if (GetParam() != "widened" && !has_bf16_instructions()) {
      GTEST_SKIP() << "this processor has no bf16";
    }
  }
};

INSTANTIATE_TEST_SUITE_P(, Bf16, ::testing::Values("own", "onednn", "widened"), DeviceName());

void round_in_place(Tensor x) {
  for (int r = 0; r < x.rows; ++r) cpu::round_to_bf16(x.row(r), x.row(r), x.cols);
}

// Products of bf16 numbers are exact in fp32, so only the order of the sums may differ. Truncated
// or unrounded operands would err by 1e-3 or more.
constexpr double kReordering = 1e-4;

void expect_rounded_products(MatmulKernels& products, Tensors actual, Sizes sizes, bool aligned) {
  SCOPED_TRACE(describe(sizes) << (aligned ? ", aligned" : ""));
  const bool stays_fp32 = sizes.outputs < 8;
  Tensors expected;
  run_layer(*make_reference_backend(DType::f32).products, expected, sizes,
            stays_fp32 ? leave : round_in_place);
  run_layer(products, actual, sizes, leave, aligned);
  constexpr size_t kOperands = 3;
  for (size_t i = kOperands; i < actual.all().size(); ++i) {
    EXPECT_TRUE(near(actual.all()[i], expected.all()[i], kReordering)) << "tensor " << i;
  }
  EXPECT_TRUE(actual.gaps_are_intact());
}

TEST_P(Bf16, ProductsEqualTheReferenceOnRoundedOperands) {
  for (const auto& products : {make(1), make(3)}) {
    for (const Sizes& sizes : kSizes) expect_rounded_products(*products, Tensors(), sizes, false);
  }
}

TEST_P(Bf16, RowIsTheSameInAnyBatch) {
  expect_rows_independent(Tensors(), *make(3), *make(1), GetParam() == "own" ? 0 : kReordering);
}

TEST_P(Bf16, RepackingTakesNewValues) { expect_repacking_takes_new_values(Tensors(), *make(1)); }

#if defined(__x86_64__)
class Int16 : public ::testing::TestWithParam<std::string> {
 protected:
  static std::unique_ptr<MatmulKernels> make(int threads, const std::string& kernel = GetParam()) {
    const cpu::Team team(threads);
    return cpu::make_int16_products(team, kernel, cpu::make_products(team));
  }

  void SetUp() override {
    if (std::ranges::count(cpu::int8_kernels(), GetParam(), &cpu::Int8Kernel::name) == 0)
      GTEST_SKIP() << "this processor has no " << GetParam();
  }

  // x W^T, dy W and dy^T x, for one value throughout each.
  static std::array<float, 3> products_of_filled(int depth, float dy, float other) {
    Tensors t;
    const auto products = make(1);
    const Tensor y = t.filled(1, 9, 0), dx = t.filled(1, 9, 0), dw = t.filled(9, 9, 0);
    products->multiply(y, t.filled(1, depth, dy),
                       *packed(*products, t.filled(9, depth, other), Pass::forward), {});
    products->multiply_add(dx, t.filled(1, depth, dy),
                           *packed(*products, t.filled(depth, 9, other), Pass::backward));
    const WeightGradTerm use{t.filled(depth, 9, dy), t.filled(depth, 9, other)};
    products->add_weight_gradient(dw, {&use, 1});
    return {y.row(0)[8], dx.row(0)[8], dw.row(8)[8]};
  }
};

INSTANTIATE_TEST_SUITE_P(, Int16, ::testing::Values("avx2", "avx_vnni", "avx512_vnni"),
                         DeviceName());

TEST_P(Int16, ProductsAreNearTheReferenceAndTheSameWithAnyThreads) {
  for (const Sizes& sizes : kSizes) {
    SCOPED_TRACE(describe(sizes));
    Tensors expected, actual, shared;
    run_layer(*make_reference_backend(DType::f32).products, expected, sizes, leave);
    run_layer(*make(1), actual, sizes, leave);
    run_layer(*make(3, "avx2"), shared, sizes, leave);

    for (size_t i = 0; i < actual.all().size(); ++i) {
      EXPECT_TRUE(near(actual.all()[i], expected.all()[i], 2e-2)) << "tensor " << i;
    }
    EXPECT_TRUE(actual.gaps_are_intact());
    EXPECT_TRUE(shared.same_bits_as(actual));
  }
}

TEST_P(Int16, RowIsTheSameInAnyBatch) { expect_rows_independent(Tensors(), *make(3), *make(1), 0); }

// Equal terms make the largest sums that the scales allow.
TEST_P(Int16, NoSumOverflowsAtAnyMagnitude) {
  for (const int depth : {8, 31, 64, 384, 512, 2000}) {
    for (const float dy : {1e-10F, -1.0F, 1e10F}) {
      for (const float sum : products_of_filled(depth, dy, 3))
        EXPECT_NEAR(sum / (3 * dy * static_cast<float>(depth)), 1, 1e-3) << depth << ", " << dy;
    }
  }
}

TEST_P(Int16, ZeroStaysZeroAndADivergedValueShows) {
  for (const auto& [dy, other] : {std::pair(0.0F, 1.0F), {1.0F, 0.0F}}) {
    for (const float sum : products_of_filled(20, dy, other)) EXPECT_EQ(sum, 0);
  }
  for (const auto& [dy, other] : {std::pair(NAN, 1.0F), {1.0F, NAN}, {INFINITY, 1.0F}}) {
    for (const float sum : products_of_filled(20, dy, other)) EXPECT_FALSE(std::isfinite(sum));
  }
}
#endif

class GpuBf16 : public OnDevice {
  void SetUp() override { skip_without(Precision::bf16); }
};

INSTANTIATE_TEST_SUITE_P(, GpuBf16, ::testing::ValuesIn(gpus()), DeviceName());

// In training, aligned rows go to our own tiles of each width if they are few, and all others to
// cuBLAS.
TEST_P(GpuBf16, ProductsEqualTheReferenceOnRoundedOperands) {
  const Backend backend = tuned(1, Precision::bf16);
  std::vector<Sizes> all(std::begin(kSizes), std::end(kSizes));
  all.insert(all.end(), {{30, 8, 150}, {65, 12, 600}, {64, 36, 2052}, {300, 8, 1101}});
  for (const Sizes& sizes : all) {
    for (const bool aligned : {false, true}) {
      for (const bool training : {false, true}) {
        backend.products->set_training(training);
        expect_rounded_products(*backend.products, Tensors(backend), sizes, aligned);
      }
    }
  }
}

TEST_P(GpuBf16, RowHasTheSameBitsInAnyBatch) {
  const Backend backend = tuned(1, Precision::bf16);
  expect_rows_independent(Tensors(backend), *backend.products, *backend.products, 0);
}

TEST_P(GpuBf16, RepackingTakesNewValues) {
  const Backend backend = tuned(1, Precision::bf16);
  expect_repacking_takes_new_values(Tensors(backend), *backend.products);
}

}  // namespace
}  // namespace regard::testing
