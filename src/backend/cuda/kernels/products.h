// bf16 operands for cuBLAS, and our own matmuls. Ours are used in decoding, and in the recurrence,
// where a conversion and a library call would each cost more than the arithmetic.
#pragma once

#include <cstring>

#include "backend/cuda/kernels/rows.h"

namespace regard::cuda {

// The rows of a bf16 operand are padded with zeros to a multiple of this.
constexpr int kOperandStep = 32;

struct alignas(16) FourFloats {
  float values[4];
};

struct alignas(16) EightBf16 {
  uint32_t pairs[4];
};

// To nearest, with ties to even.
REGARD_PORTABLE uint32_t to_bf16(float value) {
  uint32_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return std::isnan(value) ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

REGARD_PORTABLE float from_bf16(uint32_t narrow) {
  const uint32_t bits = narrow << 16;
  float value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

REGARD_PORTABLE uint32_t to_bf16_pair(float low, float high) {
#if __CUDA_ARCH__ >= 800
  uint32_t pair;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  return pair;
#else
  return to_bf16(low) | to_bf16(high) << 16;
#endif
}

// Whether every row is 16-byte aligned.
inline bool has_aligned_rows(const Tensor& x) {
  return reinterpret_cast<uintptr_t>(x.data) % sizeof(FourFloats) == 0 && x.stride % 4 == 0;
}

// Columns c to c + 7 of aligned rows, whose length is a multiple of 4. Zeros follow their end.
REGARD_PORTABLE EightBf16 narrow_aligned(const Tensor& x, int r, int c) {
  const auto four = [&](int first) {
    return first < x.cols ? reinterpret_cast<const FourFloats&>(at(x, r, first)) : FourFloats{};
  };
  const FourFloats a = four(c);
  const FourFloats b = four(c + 4);
  return {{to_bf16_pair(a.values[0], a.values[1]), to_bf16_pair(a.values[2], a.values[3]),
           to_bf16_pair(b.values[0], b.values[1]), to_bf16_pair(b.values[2], b.values[3])}};
}

template <class Value>
REGARD_PORTABLE EightBf16 narrow(int first, int end, const Value& value) {
  const auto one = [&](int i) { return first + i < end ? value(first + i) : 0.0F; };
  return {{to_bf16_pair(one(0), one(1)), to_bf16_pair(one(2), one(3)), to_bf16_pair(one(4), one(5)),
           to_bf16_pair(one(6), one(7))}};
}

REGARD_PORTABLE EightBf16& eight_at(const Tensor& operand, int r, int c) {
  return reinterpret_cast<EightBf16&>(at<uint16_t>(operand, r, c));
}

// y = x in bf16. Runs over y's rows and its groups of eight columns.
struct Narrow {
  Tensor y, x;
  bool aligned;

  void declare(auto& uses) const { uses.write(y).read(x); }
  REGARD_PORTABLE void operator()(int r, int group) const {
    const int c = 8 * group;
    eight_at(y, r, c) = aligned && c + 8 <= x.cols
                            ? narrow_aligned(x, r, c)
                            : narrow(c, x.cols, [&](int i) { return at(x, r, i); });
  }
};

// y = x^T in bf16. Runs over y's groups of sixteen columns (one memory sector), and its rows.
struct NarrowTransposed {
  static constexpr int kCost = 2;

  Tensor y, x;

  void declare(auto& uses) const { uses.write(y).read(x); }
  REGARD_PORTABLE void operator()(int group, int r) const {
    const int c = 16 * group;
    const auto value = [&](int i) { return at(x, i, r); };
    const EightBf16 halves[] = {narrow(c, x.rows, value), narrow(c + 8, x.rows, value)};
    eight_at(y, r, c) = halves[0];
    eight_at(y, r, c + 8) = halves[1];
  }
};

// y = x w^T + bias, or y += x w^T, in fp32 and with a warp for each element. It is slower than
// cuBLAS, but a row's result does not depend on the other rows.
struct DotProducts {
  static constexpr int kCost = 8;
  static constexpr int kSide = kWarps;  // of a task's square

  Tensor y, x, w, bias;
  Write write;

  constexpr int across() const { return divide_up(y.cols, +kSide); }
  constexpr int tasks() const { return divide_up(y.rows, +kSide) * across(); }
  void declare(auto& uses) const { uses.write(y).read(x, w, bias); }

  REGARD_PORTABLE void run(ThreadBlock block, int task) const {
    block.each_to_a_warp(kSide * kSide, [&](int i) {
      const int r = task / across() * kSide + i / kSide;
      const int c = task % across() * kSide + i % kSide;
      if (r >= y.rows || c >= y.cols) return;
      const float sum = Warp().sum(x.cols, [&](int k) { return at(x, r, k) * at(w, c, k); });
      if (Warp().leads()) put(at(y, r, c), sum + (bias ? at(bias, 0, c) : 0), write);
    });
  }
};

constexpr int kTileRows = 16;
constexpr int kWidestTile = 64;

#if __CUDA_ARCH__ >= 800
using TileOfEachWarp = float[kWarps][kTileRows][kWidestTile + 8];  // padded against bank conflicts

// One buffer for every width of tile.
__device__ inline TileOfEachWarp& partial_tiles() {
  __shared__ TileOfEachWarp tiles;
  return tiles;
}

// sums [16, 8] += a [16, 16] b [16, 8], each spread over the warp.
__device__ inline void tensor_core(float (&sums)[4], uint32_t a0, uint32_t a1, uint32_t a2,
                                   uint32_t a3, uint32_t b0, uint32_t b1) {
  asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a0), "r"(a1), "r"(a2), "r"(a3), "r"(b0), "r"(b1));
}
#endif

// y = x w^T + bias, or y += x w^T. x has aligned rows, and is rounded as it is read.
template <int kTileCols>
struct TileProduct {
  static constexpr int kCost = 6;

  Tensor y, x, w, bias;
  Write write;

  constexpr int tiles_across() const { return divide_up(y.cols, +kTileCols); }
  constexpr int tasks() const { return divide_up(y.rows, +kTileRows) * tiles_across(); }
  void declare(auto& uses) const { uses.write(y).read(x, w, bias); }

  REGARD_PORTABLE void run(ThreadBlock block, int task) const {
    const int top = task / tiles_across() * kTileRows;
    const int left = task % tiles_across() * kTileCols;
    multiply(top, left);
    block.sync();
    block.each(kTileRows * kTileCols, [&](int i) {
      const int r = top + i / kTileCols;
      const int c = left + i % kTileCols;
      if (r >= y.rows || c >= y.cols) return;
      put(at(y, r, c), element(r, c) + (bias ? at(bias, 0, c) : 0), write);
    });
    block.sync();
  }

#if __CUDA_ARCH__ >= 800
  // The warps share out the inner dimension. Its order within a sum is free as long as x and w
  // agree on it, so each thread takes eight neighbours straight from memory for two instructions.
  __device__ __forceinline__ void multiply(int top, int left) const {
    constexpr int kGroups = kTileCols / 8;
    const int warp = threadIdx.x / kWarpSize;
    const int line = Warp::rank() / 4;
    const int quarter = Warp::rank() % 4;
    float sums[kGroups][4] = {};
    REGARD_UNROLL(2)
    for (int step = warp * kOperandStep; step < w.cols; step += kWarps * kOperandStep) {
      const int k = step + 8 * quarter;
      EightBf16 weights[kGroups];
      REGARD_UNROLL(8)
      for (int g = 0; g < kGroups; ++g) {
        weights[g] = eight_at(w, std::min(left + 8 * g + line, w.rows - 1), k);
      }
      const EightBf16 upper = narrow_aligned(x, std::min(top + line, x.rows - 1), k);
      const EightBf16 lower = narrow_aligned(x, std::min(top + line + 8, x.rows - 1), k);
      REGARD_UNROLL(8)
      for (int g = 0; g < kGroups; ++g) {
        REGARD_UNROLL(2)
        for (int i = 0; i < 4; i += 2) {
          tensor_core(sums[g], upper.pairs[i], lower.pairs[i], upper.pairs[i + 1],
                      lower.pairs[i + 1], weights[g].pairs[i], weights[g].pairs[i + 1]);
        }
      }
    }
    REGARD_UNROLL(8)
    for (int g = 0; g < kGroups; ++g) {
      REGARD_UNROLL(4)
      for (int i = 0; i < 4; ++i) {
        partial_tiles()[warp][line + i / 2 * 8][8 * g + 2 * quarter + i % 2] = sums[g][i];
      }
    }
  }

  __device__ __forceinline__ float element(int r, int c) const {
    float sum = 0;
    for (const auto& tile : partial_tiles()) sum += tile[r % kTileRows][c % kTileCols];
    return sum;
  }
#else
  REGARD_PORTABLE void multiply(int /*top*/, int /*left*/) const {}

  REGARD_PORTABLE float element(int r, int c) const {
    return OneThread().sum(x.cols, [&](int k) {
      return from_bf16(to_bf16(at(x, r, k))) * from_bf16(at<uint16_t>(w, c, k));
    });
  }
#endif
};

}  // namespace regard::cuda
