#include "nn/weights.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <numeric>

#include "base/fail.h"
#include "ops/rows.h"

namespace regard {

Block::Block(int size, DType type)
    : host_(size * size_of(type)), tensor_{host_.data(), 1, size, size, type} {
  std::memset(host_.data(), 0, host_.size());
}

std::span<std::byte> Block::fetch() const {
  if (tensor_.device != nullptr) tensor_.device->read(tensor_)(host_.data());
  return {host_.data(), host_.size()};
}

void Block::send_to(Device* device) {
  if (device == nullptr || !tensor_) return;
  if (tensor_.device != device) on_device_ = Buffer(host_.size(), device);
  tensor_.data = on_device_.data();
  tensor_.device = device;
  device->write(tensor_, host_.data());
}

const Weight& Weights::declare(std::string name, Role role, int rows, int cols) {
  const Tensor shape{.rows = rows, .cols = cols, .stride = cols};
  return weights_.emplace_back(Weight{std::move(name), role, shape, shape});
}

Weight& Weights::own(const Weight& weight) {
  return *std::ranges::find(weights_, &weight, [](const Weight& each) { return &each; });
}

void Weights::declare_lookup(const Weight& table, const Weight& w, const Weight* b) {
  lookups_.push_back({&table, &own(w), b});
}

bool Weights::reads_tied_table(const Weight& w) const {
  return std::ranges::any_of(lookups_, [&](const Lookup& lookup) {
    return lookup.w == &w && lookup.table->role == Role::tied;
  });
}

void Weights::hold_as_int8(const Weight& weight) {
  assert(!values());
  Tensor& value = own(weight).value;
  value.type = DType::i8;
  value.stride = int8_stride(value.cols);
}

size_t Weights::count() const {
  size_t total = 0;
  for (const Weight& weight : weights_) total += weight.value.size();
  return total;
}

size_t Weights::block_size() const {
  size_t total = 0;
  for (const Weight& weight : weights_) total += aligned_size(weight);
  return total;
}

size_t Weights::aligned_size(const Weight& weight) {
  const Tensor value = weight.value;
  const size_t reals = value.type == DType::i8
                           ? size_t{1} * value.rows * value.stride / sizeof(float)
                           : value.size();
  return round_up(reals, kCacheLine / sizeof(float));
}

Block Weights::make_block(DType type) const {
  constexpr size_t kMostWeights = 2'000'000'000;
  static_assert(kMostWeights < std::numeric_limits<int>::max());
  if (block_size() > kMostWeights) {
    refuse(
        "the model would have {} weights, and the limit is {}; lower --hidden-size, --layers or "
        "--vocabulary-size",
        count(), kMostWeights);
  }
  return {static_cast<int>(block_size()), type};
}

void Weights::lay_out(Tensor Weight::*view, const Block& block) {
  const Tensor whole = block.tensor();
  if (!whole) return;
  size_t offset = 0;
  for (Weight& weight : weights_) {
    Tensor& part = weight.*view;
    part = {whole.address(0, static_cast<int>(offset)),      part.rows,   part.cols, part.stride,
            part.type == DType::i8 ? part.type : whole.type, whole.device};
    offset += aligned_size(weight);
  }
}

void Weights::allocate_values(DType type) {
  values_ = make_block(type);
  lay_out(&Weight::value, values_);
}

void Weights::allocate_gradients() {
  gradients_ = make_block(values().type);
  gradients_.send_to(values().device);
  lay_out(&Weight::grad, gradients_);
}

std::span<std::byte> Weights::part_of(std::span<std::byte> block, const Weight& weight) const {
  return block.subspan(weight.value.data - values().data,
                       weight.value.size() * size_of(weight.value.type));
}

void Weights::pack(Backend& backend) {
  if (Device* device = backend.device.get(); device != values().device) {
    assert(values().device == nullptr);
    values_.send_to(device);
    gradients_.send_to(device);
    lay_out(&Weight::value, values_);
    lay_out(&Weight::grad, gradients_);
  }
  for (Weight& weight : weights_) {
    if (!weight.is_multiplied()) continue;
    backend.products->pack(weight.forward, weight.value, Pass::forward);
    if (weight.grad) backend.products->pack(weight.backward, weight.value, Pass::backward);
  }
}

// Skipped on a GPU, where the matmul is faster than finding which rows have a precomputed result.
void Weights::fill_lookups(Backend& backend) {
  // Larger tables slow down loading, and miss the cache.
  constexpr size_t kMostBytes = size_t{2} << 20;
  if (backend.device) return;
  for (auto& [table, w, b, memory] : lookups_) {
    const int outputs = w->value.rows;
    const size_t row_bytes = outputs * size_of(backend.real);
    std::vector<int32_t> tokens(std::min<size_t>(table->value.rows, kMostBytes / row_bytes));
    std::iota(tokens.begin(), tokens.end(), 0);
    memory = Buffer(tokens.size() * row_bytes);
    w->lookup = {memory.data(), static_cast<int>(tokens.size()), outputs, outputs, backend.real};
    Context cx(backend);
    backend.products->multiply(w->lookup, embed(cx, *table, cx.indices(tokens)).value, *w->forward,
                               b != nullptr ? b->value : Tensor{});
  }
}

}  // namespace regard
