#include "backend/reference/kernels.h"

namespace regard::reference {
namespace {

void put(Tensor y, int r, int c, double value, Write write) {
  y.set(r, c, write == Write::add ? y.get(r, c) + value : value);
}

class Rows final : public RowKernels {
  void zero(Tensor y) override {
    each_element(y, [&](int r, int c) { y.set(r, c, 0); });
  }

  void copy(Tensor y, Tensor x, Write write) override {
    each_element(y, [&](int r, int c) { put(y, r, c, x.get(r, c), write); });
  }

  void add_scaled(Tensor y, Tensor x, double factor) override {
    each_element(y, [&](int r, int c) { y.add(r, c, factor * x.get(r, c)); });
  }

  void gather(Tensor y, Tensor x, Tensor index) override {
    each_element(y, [&](int r, int c) {
      const int from = index.index(r);
      if (from >= 0 && x.type == DType::i8) {
        y.set(r, c, static_cast<float>(x.row<int8_t>(from)[c]) * x.scale(from));
      } else {
        y.set(r, c, from < 0 ? 0 : x.get(from, c));
      }
    });
  }

  void scatter_add(Tensor y, Tensor x, Tensor index) override {
    each_element(x, [&](int r, int c) {
      if (index.index(r) >= 0) y.add(index.index(r), c, x.get(r, c));
    });
  }

  void add_row_sum(Tensor y, Tensor x) override {
    each_element(x, [&](int r, int c) { y.add(0, c, x.get(r, c)); });
  }

  void dropout(Tensor y, Tensor x, const DropoutMask& mask, Write write) override {
    each_element(y, [&](int r, int c) {
      const uint32_t bits = DropoutMask::hash(mask.row_seed(r) + c * DropoutMask::kColumnStride);
      const bool dropped = static_cast<int32_t>(bits >> 8) < mask.threshold();
      put(y, r, c, dropped ? 0 : x.get(r, c) / (1 - mask.rate), write);
    });
  }
};

}  // namespace

std::unique_ptr<RowKernels> make_rows() { return std::make_unique<Rows>(); }

}  // namespace regard::reference
