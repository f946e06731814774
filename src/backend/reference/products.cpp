#include <vector>

#include "backend/reference/kernels.h"
#include "tensor/int8.h"

namespace regard::reference {
namespace {

// A view, not a copy: it sees the weight as it is at the time of the matmul.
struct WeightView final : PackedMatrix {
  WeightView(Tensor viewed, Pass for_pass) : weight(viewed), pass(for_pass) {}
  Tensor weight;
  Pass pass;
  Tensor index;  // if only some rows are meant
};

double int8_product(Tensor x, Tensor weight, int r, int c) {
  std::vector<int8_t> rounded(x.cols);
  const double scale = quantize_row(rounded.data(), x, r);
  int64_t sum = 0;
  for (int k = 0; k < x.cols; ++k) sum += int64_t{rounded[k]} * weight.row<int8_t>(c)[k];
  return static_cast<double>(sum) * scale * weight.scale(c);
}

double product(Tensor x, const PackedMatrix& packed, int r, int c) {
  const auto& w = static_cast<const WeightView&>(packed);
  if (w.index) return w.index.index(c) < 0 ? 0 : int8_product(x, w.weight, r, w.index.index(c));
  if (w.weight.type == DType::i8) return int8_product(x, w.weight, r, c);
  double sum = 0;
  for (int k = 0; k < x.cols; ++k) {
    sum += x.get(r, k) * (w.pass == Pass::forward ? w.weight.get(c, k) : w.weight.get(k, c));
  }
  return sum;
}

class Products final : public MatmulKernels {
  void pack(std::unique_ptr<PackedMatrix>& packed, Tensor weight, Pass pass) override {
    packed = std::make_unique<WeightView>(weight, pass);
  }

  void pack_int8_rows(std::unique_ptr<PackedMatrix>& packed, Tensor weight, Tensor index) override {
    pack(packed, weight, Pass::forward);
    static_cast<WeightView&>(*packed).index = index;
  }

  void multiply(Tensor y, Tensor x, const PackedMatrix& w, Tensor bias) override {
    each_element(
        y, [&](int r, int c) { y.set(r, c, product(x, w, r, c) + (bias ? bias.get(0, c) : 0)); });
  }

  void multiply_add(Tensor y, Tensor x, const PackedMatrix& w) override {
    each_element(y, [&](int r, int c) { y.add(r, c, product(x, w, r, c)); });
  }

  void add_weight_gradient(Tensor dw, std::span<const WeightGradTerm> uses) override {
    each_element(dw, [&](int output, int input) {
      double sum = 0;
      for (const auto& [dy, x] : uses) {
        for (int r = 0; r < x.rows; ++r) sum += dy.get(r, output) * x.get(r, input);
      }
      dw.add(output, input, sum);
    });
  }
};

}  // namespace

std::unique_ptr<MatmulKernels> make_products() { return std::make_unique<Products>(); }

}  // namespace regard::reference
