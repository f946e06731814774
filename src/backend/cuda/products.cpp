#include "backend/cuda/queue.h"

namespace regard::cuda {
namespace {

// In fp32 it is a view of the weight. In bf16 it is a copy with a row for each column of a result.
struct Packed final : PackedMatrix {
  Tensor matrix;
  bool transposed = true;
  Buffer memory;
};

class Products final : public MatmulKernels {
 public:
  Products(Queue& queue, bool bf16) : queue_(&queue), bf16_(bf16) {}

 private:
  // As on the CPU, a matmul with few outputs stays in fp32: it may be local-p's position.
  bool narrows(const Tensor& weight) const { return bf16_ && weight.rows >= 8; }

  void set_training(bool training) override { training_ = training; }

  void pack(std::unique_ptr<PackedMatrix>& packed, Tensor weight, Pass pass) override {
    if (!packed) packed = std::make_unique<Packed>();
    auto& [matrix, transposed, memory] = static_cast<Packed&>(*packed);
    const bool forward = pass == Pass::forward;
    if (!narrows(weight)) {
      matrix = weight;
      transposed = forward;
      return;
    }
    const int cols = round_up(forward ? weight.cols : weight.rows, kOperandStep);
    matrix = {nullptr, forward ? weight.rows : weight.cols, cols, cols, DType::bf16};
    if (memory.size() == 0) memory = Buffer(matrix.size() * size_of(matrix.type), queue_);
    matrix.data = memory.data();
    if (forward) {
      stage(matrix, weight);
    } else {
      queue_->each(cols / 16, matrix.rows, NarrowTransposed{matrix, weight});
    }
  }

  void multiply(Tensor y, Tensor x, const PackedMatrix& w, Tensor bias) override {
    apply(y, x, static_cast<const Packed&>(w), bias, Write::assign);
  }

  void multiply_add(Tensor y, Tensor x, const PackedMatrix& w) override {
    apply(y, x, static_cast<const Packed&>(w), {}, Write::add);
  }

  void add_weight_gradient(Tensor dw, std::span<const WeightGradTerm> uses) override {
    queue_->recycle_scratch();
    const DType type = narrows(dw) ? DType::bf16 : DType::f32;
    queue_->multiply({.c = dw,
                      .a = stack(uses, &WeightGradTerm::dy, type).slice_cols(0, dw.rows),
                      .b = stack(uses, &WeightGradTerm::x, type).slice_cols(0, dw.cols),
                      .transpose_a = true,
                      .write = Write::add});
  }

  void apply(Tensor y, Tensor x, const Packed& w, Tensor bias, Write write) {
    queue_->recycle_scratch();
    if (training_ || !w.transposed) return apply_fastest(y, x, w, bias, write);
    // cuBLAS's summation order depends on the batch's shape; that of our kernels does not.
    if (w.matrix.type == DType::f32) return queue_->run(DotProducts{y, x, w.matrix, bias, write});
    x = aligned(x);
    if (run_in_tiles({y, x, w.matrix, bias, write})) return;
    queue_->run(TileProduct<kWidestTile>{y, x, w.matrix, bias, write});
  }

  void apply_fastest(Tensor y, Tensor x, const Packed& w, Tensor bias, Write write) {
    Tensor matrix = w.matrix;
    if (matrix.type == DType::bf16) {
      if (run_in_tiles({y, x, matrix, bias, write})) return;
      // cuBLAS is four times as slow if a result's width is not a multiple of 8.
      const int rest = y.cols % 8;
      const int even = y.cols - rest;
      if (rest > 0 && run_in_tiles({y.slice_cols(even, rest), x, matrix.slice_rows(even, rest),
                                    bias.slice_cols(even, rest), write})) {
        y = y.slice_cols(0, even);
        matrix = matrix.slice_rows(0, even);
      }
      const Tensor narrow = operand(x.rows, x.cols, DType::bf16);
      stage(narrow, x);
      x = narrow;
    }
    if (bias) {
      queue_->each(divide_up(y.rows, Repeat::kRows), y.cols, Repeat{y, bias});
      write = Write::add;
    }
    queue_->multiply({.c = y, .a = x, .b = matrix, .transpose_b = w.transposed, .write = write});
  }

  // Uses the narrowest tiles whose tasks all fit in a wave, with room left for other kernels.
  bool run_in_tiles(const TileProduct<16>& narrowest) {
    constexpr int kDeepest = 4096;
    const auto& [y, x, w, bias, write] = narrowest;
    if (!suits_tiles(x) || x.cols > kDeepest) return false;
    const auto run_if_within = [&](const auto& product, int tasks) {
      if (product.tasks() <= tasks) queue_->run(product);
      return product.tasks() <= tasks;
    };
    const int room = queue_->blocks() / 2;
    return run_if_within(narrowest, room) ||
           run_if_within(TileProduct<32>{y, x, w, bias, write}, room) ||
           run_if_within(TileProduct<64>{y, x, w, bias, write}, 2 * room);
  }

  static bool suits_tiles(const Tensor& x) { return has_aligned_rows(x) && x.cols % 4 == 0; }

  Tensor aligned(Tensor x) {
    if (suits_tiles(x)) return x;
    const Tensor copy = queue_->scratch(x.rows, round_up(x.cols, 4));
    queue_->each(copy, Zero{copy});
    stage(copy.slice_cols(0, x.cols), x);
    return copy;
  }

  Tensor operand(int rows, int cols, DType type) {
    return queue_->scratch(rows, type == DType::bf16 ? round_up(cols, kOperandStep) : cols, type);
  }

  void stage(Tensor to, Tensor from) {
    if (to.type == DType::bf16) {
      queue_->each(to.rows, to.cols / 8, Narrow{to, from, has_aligned_rows(from)});
    } else {
      queue_->each(to, Copy{to, from, Write::assign});
    }
  }

  // Stacks one operand of every term of a weight's gradient.
  Tensor stack(std::span<const WeightGradTerm> uses, Tensor WeightGradTerm::*factor, DType type) {
    const Tensor& first = uses.front().*factor;
    if (uses.size() == 1 && first.type == type) return first;
    int rows = 0;
    for (const WeightGradTerm& use : uses) rows += use.x.rows;
    const Tensor all = operand(rows, first.cols, type);
    int done = 0;
    for (const WeightGradTerm& use : uses) {
      stage(all.slice_rows(done, use.x.rows), use.*factor);
      done += use.x.rows;
    }
    return all;
  }

  Queue* queue_;
  bool bf16_;
  bool training_ = false;
};

}  // namespace

std::unique_ptr<MatmulKernels> make_products(Queue& queue, bool bf16) {
  return std::make_unique<Products>(queue, bf16);
}

}  // namespace regard::cuda
