#pragma once

#include "backend/cuda/kernels/threads.h"
#include "tensor/kernels/rows.h"

namespace regard::cuda {

REGARD_PORTABLE void put(float& to, float value, Write write) {
  if (write == Write::add) {
    add_to(to, value);
  } else {
    to = value;
  }
}

struct Zero {
  Tensor y;

  void declare(auto& uses) const { uses.write(y); }
  REGARD_PORTABLE void operator()(int r, int c) const { at(y, r, c) = 0; }
};

// With Write::assign it moves any 32-bit values unchanged.
struct Copy {
  Tensor y, x;
  Write write;

  void declare(auto& uses) const { uses.write(y).read(x); }
  REGARD_PORTABLE void operator()(int r, int c) const { put(at(y, r, c), at(x, r, c), write); }
};

struct AddScaled {
  Tensor y, x;
  float factor;

  void declare(auto& uses) const { uses.write(y).read(x); }
  REGARD_PORTABLE void operator()(int r, int c) const { add_to(at(y, r, c), factor * at(x, r, c)); }
};

// Broadcasts x to every row of y. Runs over y's bands of rows, and its columns.
struct Repeat {
  static constexpr int kRows = 16;

  Tensor y, x;

  void declare(auto& uses) const { uses.write(y).read(x); }
  REGARD_PORTABLE void operator()(int band, int c) const {
    const float value = at(x, 0, c);
    for (int r = band * kRows; r < std::min(y.rows, (band + 1) * kRows); ++r) at(y, r, c) = value;
  }
};

struct Gather {
  Tensor y, x, index;

  void declare(auto& uses) const { uses.write(y).read(x, index); }
  REGARD_PORTABLE void operator()(int r, int c) const {
    const int from = at<int>(index, r);
    at(y, r, c) = from < 0 ? 0 : at(x, from, c);
  }
};

// Sorts rows by their index, so that one thread can sum each group of equals in a fixed order.
struct Groups {
  static constexpr int kCost = 4;

  Tensor index;   // [rows, 1] i32
  Tensor sorted;  // out, [rows, 1] i32: the rows, by index and then in order
  Tensor places;  // out, [rows, 2] i32: its place in `sorted`; its group's size if it is the first

  constexpr int tasks() const { return divide_up(index.rows, kWarps); }
  void declare(auto& uses) const { uses.write(sorted, places).read(index); }

  REGARD_PORTABLE void run(ThreadBlock block, int task) const {
    block.each_to_a_warp(std::min(+kWarps, index.rows - task * kWarps), [&](int i) {
      const Warp warp;
      const int r = task * kWarps + i;
      const int own = at<int>(index, r);
      const auto equal = [&](int j) -> int { return at<int>(index, j) == own; };
      const int lower = warp.sum(index.rows, [&](int j) -> int { return at<int>(index, j) < own; });
      const int earlier = warp.sum(r, equal);
      const int members = earlier == 0 && own >= 0 ? warp.sum(index.rows, equal) : 0;
      if (!warp.leads()) return;
      at<int>(sorted, lower + earlier) = r;
      at<int>(places, r, 0) = lower + earlier;
      at<int>(places, r, 1) = members;
    });
  }

  // 0 unless r is the first row of its group.
  REGARD_PORTABLE int size_led_by(int r) const { return at<int>(places, r, 1); }
  REGARD_PORTABLE int member(int r, int i) const { return at<int>(sorted, at<int>(places, r) + i); }
  void declare_read(auto& uses) const { uses.read(index, sorted, places); }
};

// Runs over the elements of x.
struct ScatterAdd {
  static constexpr int kCost = 2;

  Tensor y, x;
  Groups groups;

  void declare(auto& uses) const { groups.declare_read(uses.write(y).read(x)); }
  REGARD_PORTABLE void operator()(int r, int c) const {
    const int members = groups.size_led_by(r);
    if (members == 0) return;
    const auto term = [&](int i) { return at(x, groups.member(r, i), c); };
    add_to(at(y, at<int>(groups.index, r), c),
           members == 1 ? at(x, r, c) : OneThread().sum(members, term));
  }
};

// Row r of y gets the sum of the r-th band of x's rows.
struct SumBands {
  static constexpr int kCost = 2;
  static constexpr int kRows = 32;

  Tensor y, x;
  Write write;

  void declare(auto& uses) const { uses.write(y).read(x); }
  REGARD_PORTABLE void operator()(int r, int c) const {
    const int first = r * kRows;
    const auto term = [&](int i) { return at(x, first + i, c); };
    put(at(y, r, c), OneThread().sum(std::min(+kRows, x.rows - first), term), write);
  }
};

struct Dropout {
  Tensor y, x;
  DropoutMask mask;
  int32_t threshold;
  float scale;
  Write write;

  void declare(auto& uses) const { uses.write(y).read(x, mask.row_keys); }
  REGARD_PORTABLE void operator()(int r, int c) const {
    const float kept = at(x, r, c) * scale;
    const uint32_t bits = DropoutMask::hash(mask.row_seed(r) + c * DropoutMask::kColumnStride);
    put(at(y, r, c), static_cast<int32_t>(bits >> 8) < threshold ? 0 : kept, write);
  }
};

}  // namespace regard::cuda
