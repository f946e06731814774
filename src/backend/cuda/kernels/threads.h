// What lets a kernel be written once for a GPU and for the host, where one thread does the work of
// a whole block.
//
// A kernel is a plain struct of its arguments, with three members:
//   tasks()              how many independent pieces its work has
//   run(block, task)     does one piece
//   declare(uses)        names every tensor that it reads or writes, for the scheduler
#pragma once

#include <algorithm>
#include <cmath>

#include "tensor/tensor.h"

#ifdef __CUDA_ARCH__
#define REGARD_PRAGMA(text) _Pragma(#text)
#define REGARD_UNROLL(count) REGARD_PRAGMA(unroll count)
#else
#define REGARD_UNROLL(count)
#endif

namespace regard::cuda {

constexpr int kWarpSize = 32;
constexpr int kWarps = 8;
constexpr int kBlockSize = kWarps * kWarpSize;

template <class T = float>
REGARD_PORTABLE T& at(const Tensor& tensor, int r, int c = 0) {
  T* element = tensor.row<T>(r) + c;
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(element));
#endif
  return *element;
}

// to += value, with no wait for the old value. Only one thread of a kernel may add to an element,
// or the order of the sum would be left to chance.
REGARD_PORTABLE void add_to(float& to, float value) {
#ifdef __CUDA_ARCH__
  atomicAdd(&to, value);
#else
  to += value;
#endif
}

REGARD_PORTABLE float sigmoid(float x) { return 1 / (1 + expf(-x)); }

// Threads that work together. All must make the same calls, and all get each result.
template <int kSize>
struct Threads {
#ifdef __CUDA_ARCH__
  static constexpr int kStride = kSize;
  REGARD_PORTABLE static int rank() { return threadIdx.x % kSize; }
#else
  static constexpr int kStride = 1;
  REGARD_PORTABLE static int rank() { return 0; }
#endif

  REGARD_PORTABLE bool leads() const { return rank() == 0; }

  // Shares out 0 to count - 1. An index goes to the same thread in every call.
  template <class Visit>
  REGARD_PORTABLE void each(int count, const Visit& visit) const {
    for (int i = rank(); i < count; i += kStride) visit(i);
  }

  // Calls use(i, fetch(i)). The fetches are made in groups, to hide memory latency.
  template <class Fetch, class Use>
  REGARD_PORTABLE void each_fetched(int count, const Fetch& fetch, const Use& use) const {
    constexpr int kGroup = kSize == kBlockSize ? 8 : 16;
    for (int first = rank(); first < count; first += kGroup * kStride) {
      decltype(fetch(0)) fetched[kGroup];
      REGARD_UNROLL(16)
      for (int j = 0; j < kGroup; ++j) fetched[j] = fetch(std::min(first + j * kStride, count - 1));
      REGARD_UNROLL(16)
      for (int j = 0; j < kGroup; ++j) {
        if (first + j * kStride < count) use(first + j * kStride, fetched[j]);
      }
    }
  }

  template <class Term>
  REGARD_PORTABLE auto sum(int count, const Term& term) const {
    using T = decltype(term(0));
    return fold(count, T{}, term, [](T a, T b) { return a + b; });
  }

  // Ignores NaNs.
  template <class T, class Term>
  REGARD_PORTABLE T largest(int count, T least, const Term& term) const {
    return fold(count, least, term, [](T a, T b) { return b > a ? b : a; });
  }

 private:
  template <class T, class Term, class Join>
  REGARD_PORTABLE T fold(int count, T value, const Term& term, const Join& join) const {
    if (count <= kStride) {
      if (rank() < count) value = join(value, term(rank()));
    } else {
      each_fetched(count, term, [&](int /*i*/, T fetched) { value = join(value, fetched); });
    }
#ifdef __CUDA_ARCH__
    if constexpr (kSize >= kWarpSize) {
      for (int lanes = kWarpSize / 2; lanes > 0; lanes /= 2) {
        value = join(value, __shfl_xor_sync(~0U, value, lanes));
      }
    }
    if constexpr (kSize == kBlockSize) {
      __shared__ T of_warp[kWarps];
      if (threadIdx.x % kWarpSize == 0) of_warp[threadIdx.x / kWarpSize] = value;
      __syncthreads();
      value = of_warp[0];
      for (int warp = 1; warp < kWarps; ++warp) value = join(value, of_warp[warp]);
      __syncthreads();
    }
#endif
    return value;
  }
};

using OneThread = Threads<1>;
using Warp = Threads<kWarpSize>;

struct ThreadBlock : Threads<kBlockSize> {
  // A barrier: afterwards each thread sees what the others wrote before it.
  REGARD_PORTABLE void sync() const {
#ifdef __CUDA_ARCH__
    __syncthreads();
#endif
  }

  // Gives each index to a whole warp.
  template <class Visit>
  REGARD_PORTABLE void each_to_a_warp(int count, const Visit& visit) const {
    for (int i = rank() / kWarpSize; i < count; i += divide_up(kStride, kWarpSize)) visit(i);
  }
};

// The cost of one task, relative to the simplest kernels. Slower kernels declare their own.
template <class Kernel>
constexpr int cost_of_task() {
  if constexpr (requires { Kernel::kCost; }) return Kernel::kCost;
  return 1;
}

// The kernel that calls element(r, c) for every row and column.
template <class Element>
struct Each {
  static constexpr int kCost = cost_of_task<Element>();

  Element element;
  int rows, cols;

  constexpr size_t size() const { return static_cast<size_t>(rows) * cols; }
  constexpr int tasks() const { return static_cast<int>(divide_up<size_t>(size(), kBlockSize)); }
  void declare(auto& uses) const { element.declare(uses); }

  REGARD_PORTABLE void run(ThreadBlock block, int task) const {
    block.each(kBlockSize, [&](int thread) {
      const size_t i = static_cast<size_t>(task) * kBlockSize + thread;
      if (i < size()) element(static_cast<int>(i / cols), static_cast<int>(i % cols));
    });
  }
};

}  // namespace regard::cuda
