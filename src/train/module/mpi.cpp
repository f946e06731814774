#include <mpi.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

#include "train/ranks.h"

namespace regard {
namespace {

// A bucket stays in the cache while it is rounded, summed and widened.
constexpr size_t kBucket = size_t{1} << 18;

// To nearest, and on a tie to even.
uint16_t narrowed(float value) {
  if (std::isnan(value)) return 0x7fff;  // rounding would carry a GPU's NaN over into -0
  const auto bits = std::bit_cast<uint32_t>(value);
  return static_cast<uint16_t>((bits + 0x7fff + ((bits >> 16) & 1)) >> 16);
}

float widened(uint16_t value) { return std::bit_cast<float>(uint32_t{value} << 16); }

// NOLINTNEXTLINE(readability-non-const-parameter): MPI's signature
void add_bf16(void* more, void* sums, int* count, MPI_Datatype* /*type*/) {
  auto* to = static_cast<uint16_t*>(sums);
  std::transform(to, to + *count, static_cast<const uint16_t*>(more), to,
                 [](uint16_t a, uint16_t b) { return narrowed(widened(a) + widened(b)); });
}

// MPI's default for a failed call is to end the whole job, which is what is wanted.
class MpiRanks final : public Ranks {
 public:
  MpiRanks() {
    int provided = 0;
    MPI_Initialized(&started_by_host_);
    if (started_by_host_ == 0) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
    MPI_Op_create(add_bf16, /*commute=*/1, &add_bf16_);
  }

  MpiRanks(const MpiRanks&) = delete;
  MpiRanks& operator=(const MpiRanks&) = delete;

  // MPI starts only once, so it ends with the process and not with a run.
  ~MpiRanks() override {
    if (started_by_host_ == 0 && !in_run_) MPI_Finalize();
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }

  void reduce_sum(std::span<double> values) const override { reduce(values, MPI_DOUBLE, MPI_SUM); }

  void sum_gradients(std::span<float> values, bool as_bf16) const override {
    std::vector<uint16_t> rounded;
    for (size_t first = 0; first < values.size(); first += kBucket) {
      const std::span<float> bucket =
          values.subspan(first, std::min(kBucket, values.size() - first));
      if (!as_bf16) {
        reduce(bucket, MPI_FLOAT, MPI_SUM);
        continue;
      }
      rounded.resize(bucket.size());
      std::ranges::transform(bucket, rounded.begin(), narrowed);
      reduce(std::span(rounded), MPI_UINT16_T, add_bf16_);
      std::ranges::transform(rounded, bucket.begin(), widened);
    }
  }

  void begin_run() const override { in_run_ = true; }
  void end_run() const override { in_run_ = false; }

 private:
  template <class T>
  static void reduce(std::span<T> values, MPI_Datatype type, MPI_Op how) {
    MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), type, how,
                  MPI_COMM_WORLD);
  }

  int rank_ = 0, size_ = 1;
  int started_by_host_ = 0;
  mutable bool in_run_ = false;
  MPI_Op add_bf16_{};
};

}  // namespace

const Ranks* regard_join_ranks() {
  static const MpiRanks kRanks;
  return &kRanks;
}

}  // namespace regard
