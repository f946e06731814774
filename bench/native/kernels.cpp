// The processor's kernels at the reference model's sizes, on one thread. "ops" counts a
// multiplication and an addition as two.
#include <benchmark/benchmark.h>

#include <vector>

#include "backend/cpu/cpu.h"
#include "backend/cpu/kernels.h"
#include "backend/cpu/matmul/low_precision.h"
#include "base/random.h"
#include "tensor/arena.h"
#include "tensor/int8.h"

namespace regard {
namespace {

enum class Route { fp32, bf16, onednn_bf16, int8 };

constexpr int kHidden = 512;
constexpr int kVocabulary = 7857;

class Bench {
 public:
  explicit Bench(Route route = Route::fp32)
      : backend(make_cpu_backend({1, route == Route::bf16 ? Precision::bf16 : Precision::fp32})) {
    if (route != Route::onednn_bf16) return;
    backend.products = cpu::make_onednn_products(cpu::Team(1), std::move(backend.products));
  }

  Tensor random(int rows, int cols) {
    const Tensor made = arena_.tensor(rows, cols, DType::f32);
    std::vector<double> values(made.size());
    for (double& value : values) value = random_.uniform() - 0.5;
    upload<double>(made, values);
    return made;
  }

  // Each is in [0, bound).
  Tensor indices(int rows, int cols, int bound) {
    const Tensor made = arena_.tensor(rows, cols, DType::i32);
    std::vector<int32_t> values(made.size());
    for (int32_t& value : values) value = static_cast<int32_t>(random_.below(bound));
    upload<int32_t>(made, values);
    return made;
  }

  Tensor in_int8(Tensor reals) {
    const int stride = int8_stride(reals.cols);
    const Tensor made{arena_.allocate(size_t{1} * reals.rows * stride), reals.rows, reals.cols,
                      stride, DType::i8};
    for (int r = 0; r < made.rows; ++r)
      made.scale(r) = quantize_narrow_row(made.row<int8_t>(r), reals, r);
    return made;
  }

  Backend backend;

 private:
  Arena arena_;
  Random random_{1};
};

void repeat(benchmark::State& state, const char* unit, double count, const auto& kernel) {
  while (state.KeepRunning()) kernel();
  state.counters[unit] = {count, benchmark::Counter::kIsIterationInvariantRate};
}

bool can_run(benchmark::State& state, Route route) {
  if (route == Route::fp32 || route == Route::int8 || has_bf16_instructions()) return true;
  state.SkipWithError("this processor has no bf16");
  return false;
}

struct Layer {
  explicit Layer(const benchmark::State& state)
      : rows(static_cast<int>(state.range(0))), outputs(static_cast<int>(state.range(1))) {}
  double operations() const { return 2.0 * rows * kHidden * outputs; }

  int rows, outputs;
};

void product(benchmark::State& state, Route route) {
  if (!can_run(state, route)) return;
  Bench b(route);
  const Layer layer(state);
  const Tensor w = b.random(layer.outputs, kHidden);
  const Tensor x = b.random(layer.rows, kHidden);
  const Tensor y = b.random(layer.rows, layer.outputs);
  std::unique_ptr<PackedMatrix> packed;
  b.backend.products->pack(packed, route == Route::int8 ? b.in_int8(w) : w, Pass::forward);
  repeat(state, "ops", layer.operations(),
         [&] { b.backend.products->multiply(y, x, *packed, {}); });
}

void weight_gradient(benchmark::State& state, Route route) {
  if (!can_run(state, route)) return;
  Bench b(route);
  const Layer layer(state);
  const Tensor dw = b.random(layer.outputs, kHidden);
  const WeightGradTerm use{b.random(layer.rows, layer.outputs), b.random(layer.rows, kHidden)};
  repeat(state, "ops", layer.operations(), [&] {
    b.backend.products->add_weight_gradient(dw, {&use, 1});
  });
}

// A step of one beam, a step of a batch, a whole batch, and a chunk of the loss.
// It is generic because the library has renamed the type of its argument.
constexpr auto kLayers = [](auto* family) {
  family->ArgNames({"rows", "outputs"})->Unit(benchmark::kMicrosecond);
  for (const int rows : {5, 64, 900}) family->Args({rows, int64_t{4} * kHidden});
  family->Args({256, kVocabulary});
};

void lstm(benchmark::State& state) {
  Bench b;
  const Tensor h = b.random(64, kHidden), m = b.random(64, kHidden);
  const Tensor gates = b.random(64, 4 * kHidden), previous_m = b.random(64, kHidden);
  repeat(state, "units", 64 * kHidden, [&] { b.backend.cells->lstm(h, m, gates, previous_m); });
}

void cross_entropy(benchmark::State& state) {
  Bench b;
  const Tensor losses = b.random(256, 2), logits = b.random(256, kVocabulary);
  const Tensor targets = b.indices(256, 1, kVocabulary);
  repeat(state, "logits", 256 * kVocabulary, [&] {
    b.backend.softmax->cross_entropy(losses, logits, targets, {0.1, 1});
  });
}

void best_of_softmax(benchmark::State& state) {
  Bench b;
  const Tensor best = b.random(64, 5), columns = b.indices(64, 5, 1);
  const Tensor logits = b.random(64, kVocabulary);
  repeat(state, "logits", 64 * kVocabulary,
         [&] { b.backend.softmax->best_of_softmax(best, columns, logits, {}); });
}

void adam(benchmark::State& state) {
  constexpr int kWeights = 12'000'000;
  Bench b;
  double norm = 1;
  const Update update{b.random(1, kWeights),
                      b.random(1, kWeights),
                      {reinterpret_cast<std::byte*>(&norm), 1, 1, 1, DType::f64}};
  const Adam means{b.random(1, kWeights), b.random(1, kWeights), 0.9, 0.999, 1e-8, 1};
  b.backend.rows->zero(means.v);
  repeat(state, "weights", kWeights, [&] { b.backend.updates->adam(update, means); });
}

BENCHMARK_CAPTURE(product, fp32, Route::fp32)->Apply(kLayers);
BENCHMARK_CAPTURE(product, bf16, Route::bf16)->Apply(kLayers);
BENCHMARK_CAPTURE(product, onednn_bf16, Route::onednn_bf16)->Apply(kLayers);
BENCHMARK_CAPTURE(product, int8, Route::int8)->Apply(kLayers);
BENCHMARK_CAPTURE(weight_gradient, fp32, Route::fp32)->Apply(kLayers);
BENCHMARK_CAPTURE(weight_gradient, bf16, Route::bf16)->Apply(kLayers);
BENCHMARK_CAPTURE(weight_gradient, onednn_bf16, Route::onednn_bf16)->Apply(kLayers);
BENCHMARK(lstm);
BENCHMARK(cross_entropy);
BENCHMARK(best_of_softmax);
BENCHMARK(adam);

}  // namespace
}  // namespace regard
