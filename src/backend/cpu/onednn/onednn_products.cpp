#include "backend/cpu/matmul/low_precision.h"

#include <oneapi/dnnl/dnnl.hpp>

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_map>

#include "backend/cpu/convert.h"
#include "backend/cpu/cpu.h"
#include "backend/cpu/matmul/factor_rows.h"
#include "backend/cpu/onednn/loan.h"
#include "base/fail.h"
#include "tensor/buffer.h"

namespace regard {
namespace {

// oneDNN names x86's instruction sets alone. They are bit masks, each holding those it builds on.
bool has([[maybe_unused]] dnnl::cpu_isa wanted) {
#if defined(__x86_64__)
  const auto bits = static_cast<unsigned>(wanted);
  return (static_cast<unsigned>(dnnl::get_effective_cpu_isa()) & bits) == bits;
#else
  return false;
#endif
}

}  // namespace

bool has_bf16_instructions() { return has(dnnl::cpu_isa::avx512_core_bf16); }

namespace cpu {

bool has_amx() { return has(dnnl::cpu_isa::avx512_core_amx); }

namespace {

using Layout = dnnl::memory::desc;
using Order = dnnl::memory::format_tag;
using Type = dnnl::memory::data_type;

constexpr int64_t kFewestSharedTerms = 2'000'000;
constexpr int kMostRows = 256;    // in one matmul call
constexpr int kMostDepth = 1024;  // in one call of a weight gradient

// A primitive is made for one shape, and making it takes longer than a small matmul. So the row
// count is padded with zeros to one of a few sizes. It is never 1, since oneDNN 3 sums a single
// row in a different order.
int padded(int rows) {
  return round_up(rows, rows <= 8 ? 2 : rows <= 64 ? 4 : rows <= 256 ? 16 : 64);
}

const dnnl::engine& engine() {
  static const dnnl::engine shared(dnnl::engine::kind::cpu, 0);
  return shared;
}

dnnl::matmul::primitive_desc describe(const Layout& left, const Layout& right, const Layout& out,
                                      bool accumulate) {
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  if (accumulate) {
    dnnl::post_ops after;
    after.append_sum();
    attributes.set_post_ops(after);
  }
#if DNNL_VERSION_MAJOR >= 3
  return {engine(), left, right, out, attributes};
#else
  return {dnnl::matmul::desc(left, right, out), attributes, engine()};
#endif
}

struct Packed final : PackedMatrix {
  std::unique_ptr<PackedMatrix> fp32;  // set in place of the rest
  Buffer values;
  dnnl::memory memory;  // [depth, width], in the layout that oneDNN chose
};

// `Operand` is uint16_t for bf16 itself, and float for widened storage.
template <class Operand>
class OneDnnProducts final : public MatmulKernels {
 public:
  OneDnnProducts(const Team& team, std::unique_ptr<MatmulKernels> fp32)
      : team_(team), fp32_(std::move(fp32)) {}

  void pack(std::unique_ptr<PackedMatrix>& packed, Tensor weight, Pass pass) override {
    if (!packed) packed = std::make_unique<Packed>();
    auto& w = static_cast<Packed&>(*packed);
    if (weight.rows < kFewestRoundedOutputs) return fp32_->pack(w.fp32, weight, pass);

    const bool forward = pass == Pass::forward;
    const int depth = forward ? weight.cols : weight.rows;
    const int width = forward ? weight.rows : weight.cols;
    if (!w.memory) {
      constexpr int kUsualRows = 64;
      const Loan alone(team_, false);  // so that any team can use the layout
      const Layout best =
          describe(operand(kUsualRows, depth, Order::ab), operand(depth, width, Order::any),
                   result(kUsualRows, width), false)
              .weights_desc();
      w.values = Buffer(best.get_size());
      w.memory = dnnl::memory(best, engine(), w.values.data());
    }
    dnnl::memory plain(operand(depth, width, forward ? Order::ba : Order::ab), engine(),
                       round_rows(right_, rows_of(weight), weight.rows, weight.cols));
    const Loan loan(team_, true);
    dnnl::reorder(plain, w.memory).execute(stream_, plain, w.memory);
    stream_.wait();
  }

  void multiply(Tensor y, Tensor x, const PackedMatrix& packed, Tensor bias) override {
    const auto& w = static_cast<const Packed&>(packed);
    if (w.fp32) return fp32_->multiply(y, x, *w.fp32, bias);
    each_product_row(x, w, y.cols, [&](int r, const float* product) {
      if (bias) {
        add_rows(y.row(r), product, bias.row(0), y.cols);
      } else {
        std::copy_n(product, y.cols, y.row(r));
      }
    });
  }

  void multiply_add(Tensor y, Tensor x, const PackedMatrix& packed) override {
    const auto& w = static_cast<const Packed&>(packed);
    if (w.fp32) return fp32_->multiply_add(y, x, *w.fp32);
    each_product_row(x, w, y.cols, [&](int r, const float* product) {
      add_rows(y.row(r), product, y.row(r), y.cols);
    });
  }

  void add_weight_gradient(Tensor dw, std::span<const WeightGradTerm> uses) override {
    if (dw.rows < kFewestRoundedOutputs || dw.stride != dw.cols) {
      return fp32_->add_weight_gradient(dw, uses);
    }
    factors_.assign(uses);
    const std::span dy(factors_.dy);
    const std::span x(factors_.x);
    for (size_t first = 0; first < x.size(); first += kMostDepth) {
      const int count = static_cast<int>(std::min<size_t>(kMostDepth, x.size() - first));
      const int depth = round_up(count, 32);
      Product& product = prepare_gradient(dw.rows, depth, dw.cols);
      run(product, round_rows(left_, dy.subspan(first, count), depth, dw.rows),
          round_rows(right_, x.subspan(first, count), depth, dw.cols), dw.data);
    }
  }

 private:
  using Shape = std::tuple<int, int, int, bool>;  // rows, depth, width, and whether a gradient

  struct Product {
    dnnl::matmul primitive;
    std::unordered_map<int, dnnl::memory> arguments;
    size_t scratch_bytes = 0;
    bool shared = false;  // among the team's threads
  };

  static Layout operand(int rows, int cols, Order order) {
    return {{rows, cols}, std::is_same_v<Operand, float> ? Type::f32 : Type::bf16, order};
  }
  static Layout result(int rows, int cols) { return {{rows, cols}, Type::f32, Order::ab}; }

  // The results are valid until the next call.
  std::span<const float* const> rows_of(Tensor x) {
    rows_.clear();
    for (int r = 0; r < x.rows; ++r) rows_.push_back(x.row(r));
    return rows_;
  }

  // A dense [height, cols] of the rounded rows, with zeros below them.
  Operand* round_rows(Buffer& buffer, std::span<const float* const> rows, int height, int cols) {
    auto* dense = buffer.reserve<Operand>(static_cast<size_t>(height) * cols);
    team_.for_each(height, cols / 4, [&](size_t r) {
      if (r < rows.size()) {
        round_to_bf16(dense + r * cols, rows[r], cols);
      } else {
        std::fill_n(dense + r * cols, cols, Operand{0});
      }
    });
    return dense;
  }

  Product& prepare_product(int rows, int depth, int width, const Layout& packed) {
    const Shape shape{rows, depth, width, false};
    if (const auto known = products_.find(shape); known != products_.end()) return known->second;
    const auto plan = [&](const Layout& right, bool shared) {
      const Loan loan(team_, shared);
      return describe(operand(rows, depth, Order::ab), right, result(rows, width), false);
    };
    bool shared = int64_t{std::max(rows, 8)} * depth * width >= kFewestSharedTerms;
    // With too little work for its threads, oneDNN wants narrower blocks than the weights have,
    // and version 2 does not always respect the layout that it is given.
    if (DNNL_VERSION_MAJOR < 3 && shared) {
      shared = plan(operand(depth, width, Order::any), true).weights_desc() == packed;
    }
    return keep(shape, plan(packed, shared), shared);
  }

  Product& prepare_gradient(int outputs, int depth, int inputs) {
    const Shape shape{outputs, depth, inputs, true};
    if (const auto known = products_.find(shape); known != products_.end()) return known->second;
    const Loan loan(team_, true);
    return keep(shape,
                describe(operand(outputs, depth, Order::ba), operand(depth, inputs, Order::ab),
                         result(outputs, inputs), true),
                true);
  }

  Product& keep(const Shape& shape, const dnnl::matmul::primitive_desc& plan, bool shared) {
    const Loan loan(team_, shared);
    const auto unbound = [](const Layout& layout) {
      return dnnl::memory(layout, engine(), DNNL_MEMORY_NONE);
    };
    return products_[shape] = {dnnl::matmul(plan),
                               {{DNNL_ARG_SRC, unbound(plan.src_desc())},
                                {DNNL_ARG_WEIGHTS, unbound(plan.weights_desc())},
                                {DNNL_ARG_DST, unbound(plan.dst_desc())},
                                {DNNL_ARG_SCRATCHPAD, unbound(plan.scratchpad_desc())}},
                               plan.scratchpad_desc().get_size(),
                               shared};
  }

  void run(Product& product, void* left, void* right, void* out) {
    const Loan loan(team_, product.shared);
    product.arguments[DNNL_ARG_SRC].set_data_handle(left);
    product.arguments[DNNL_ARG_WEIGHTS].set_data_handle(right);
    product.arguments[DNNL_ARG_DST].set_data_handle(out);
    product.arguments[DNNL_ARG_SCRATCHPAD].set_data_handle(
        scratch_.reserve<std::byte>(product.scratch_bytes));
    product.primitive.execute(stream_, product.arguments);
    stream_.wait();
  }

  // Calls take(r, row r of x w).
  template <class Take>
  void each_product_row(Tensor x, const Packed& w, int width, const Take& take) {
    for (int first = 0; first < x.rows; first += kMostRows) {
      const int count = std::min(kMostRows, x.rows - first);
      const int height = padded(count);
      Product& product = prepare_product(height, x.cols, width, w.memory.get_desc());
      const auto rows = rows_of(x.slice_rows(first, count));
      auto* out = out_.reserve<float>(static_cast<size_t>(height) * width);
      run(product, round_rows(left_, rows, height, x.cols), w.values.data(), out);
      team_.for_each(count, width / 4,
                     [&](int r) { take(first + r, out + static_cast<size_t>(r) * width); });
    }
  }

  Team team_;
  std::unique_ptr<MatmulKernels> fp32_;
  dnnl::stream stream_{engine()};
  std::map<Shape, Product> products_;
  std::vector<const float*> rows_;
  FactorRows factors_;
  Buffer left_, right_, out_, scratch_;
};

}  // namespace

std::unique_ptr<MatmulKernels> make_onednn_products(const Team& team,
                                                    std::unique_ptr<MatmulKernels> fp32,
                                                    Bf16Storage storage) {
  if (storage == Bf16Storage::widened) {
    return std::make_unique<OneDnnProducts<float>>(team, std::move(fp32));
  }
  // On AVX-512 without the bf16 instructions, oneDNN emulates them.
  if (!has(dnnl::cpu_isa::avx512_core)) {
    refuse("this processor has no bf16 arithmetic; use --precision fp32, or leave the flag out");
  }
  return std::make_unique<OneDnnProducts<uint16_t>>(team, std::move(fp32));
}

}  // namespace cpu
}  // namespace regard
