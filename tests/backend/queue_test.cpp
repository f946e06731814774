// A GPU's kernels are reordered into waves. The results must be those of running them in order.
#include <gmock/gmock.h>

#include "backend/cuda/hazards.h"
#include "backend/cuda/program_writer.h"
#include "backend/twins.h"

namespace regard::testing {
namespace {

TEST(Hazards, KeepApartOnlyKernelsOfWhichOneWritesWhatTheOtherUses) {
  Tensors t;
  const Tensor a = t.random(4, 3);
  const Tensor b = t.random(4, 3);
  cuda::Hazards hazards;
  EXPECT_EQ(hazards.write(a.slice_rows(0, 2)).place(), 0);
  EXPECT_EQ(hazards.write(a.slice_rows(2, 2)).read(b).place(), 0);
  EXPECT_EQ(hazards.read(a.slice_rows(1, 2), b).place(), 1);
  EXPECT_EQ(hazards.read(a, Tensor{}).place(), 1);
  EXPECT_EQ(hazards.write(b.slice_rows(3, 1)).place(), 2);
  EXPECT_EQ(hazards.write(b).place(), 3);
  EXPECT_EQ(hazards.write(b.slice_rows(0, 0)).place(), 0);
  hazards.clear();
  EXPECT_EQ(hazards.write(a, b).place(), 0);
}

class Queued : public Tuned {};

INSTANTIATE_TEST_SUITE_P(, Queued, ::testing::ValuesIn(gpus()), DeviceName());

TEST_P(Queued, RandomCopiesAndUploadsTakeEffectInOrder) {
  expect_twins(0, [](Backend& b, Tensors& t) {
    const Tensor all = t.random(300, 5);
    Random random(3);
    for (int i = 0; i < 3000; ++i) {
      const int rows = 1 + static_cast<int>(random.below(3));
      const int to = static_cast<int>(random.below(297));
      const int from = static_cast<int>(random.below(297));
      if (std::abs(to - from) < rows) {
        upload<double>(all.slice_rows(to, 1), std::vector(5, random.uniform()));
      } else {
        b.rows->copy(all.slice_rows(to, rows), all.slice_rows(from, rows),
                     i % 3 == 0 ? Write::add : Write::assign);
      }
    }
  });
}

TEST_P(Queued, AChainMayOutgrowAProgram) {
  const Backend backend = tuned();
  Tensors t(backend);
  const Tensor sum = t.of({0});
  const Tensor one = t.of({1});
  constexpr int kCount = cuda::ProgramWriter::kCapacity / sizeof(cuda::Copy);
  for (int i = 0; i < kCount; ++i) backend.rows->copy(sum, one, Write::add);
  EXPECT_TRUE(holds(sum, {kCount}, 0));
}

TEST_P(Queued, ADownloadHoldsTheValuesOfItsOwnTime) {
  const Backend backend = tuned();
  Tensors t(backend);
  const Tensor x = t.of({1, 2, 3, 4}, 2);
  Download<double> before(x);
  backend.rows->zero(x);
  EXPECT_EQ(download<double>(x), std::vector(4, 0.0));
  EXPECT_EQ(std::move(before).values(), (std::vector{1.0, 2.0, 3.0, 4.0}));
}

TEST_P(Queued, RunningOutOfMemoryNamesTheFlagAndSpoilsNothing) {
  const Backend backend = tuned();
  Tensors t(backend);
  const Tensor x = t.of({5});
  const auto too_much = [&] { return Buffer(size_t{1} << 50, backend.device.get()); };
  if (GetParam() == "cuda") {
    EXPECT_THAT(too_much, ::testing::ThrowsMessage<Error>(::testing::HasSubstr("--batch-size")));
  } else {
    EXPECT_THROW(too_much(), std::bad_alloc);
  }
  backend.rows->copy(x, x, Write::add);
  EXPECT_TRUE(holds(x, {10}));
}

TEST_P(Queued, KernelsOutliveTheMemoryThatTheyRead) {
  const Backend backend = tuned();
  Tensors t(backend);
  const Tensor y = t.of({0});
  backend.rows->copy(y, Tensors(backend).of({7}), Write::assign);
  EXPECT_TRUE(holds(y, {7}));
}

}  // namespace
}  // namespace regard::testing
