#include "nn/weights.h"

#include <cstring>
#include <limits>

#include "base/fail.h"

namespace regard {
namespace {

size_t aligned_size(const Weight& weight) {
  return round_up(weight.value.size(), kCacheLine / sizeof(float));
}

}  // namespace

Block::Block(int size, DType type)
    : buffer_(size * size_of(type)), tensor_{buffer_.data(), 1, size, size, type} {
  std::memset(buffer_.data(), 0, buffer_.size());
}

const Weight& Weights::declare(std::string name, Role role, int rows, int cols) {
  const Tensor shape{.rows = rows, .cols = cols, .stride = cols};
  return weights_.emplace_back(Weight{std::move(name), role, shape, shape});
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

Block Weights::lay_out(Tensor Weight::*view, DType type) {
  constexpr size_t kMostWeights = 2'000'000'000;
  static_assert(kMostWeights < std::numeric_limits<int>::max());
  if (block_size() > kMostWeights) {
    refuse(
        "the model would have {} weights, and the limit is {}; lower --hidden-size, --layers or "
        "--vocabulary-size",
        count(), kMostWeights);
  }
  Block block(static_cast<int>(block_size()), type);
  std::byte* next = block.tensor().data;
  for (Weight& weight : weights_) {
    (weight.*view).data = next;
    (weight.*view).type = type;
    next += aligned_size(weight) * size_of(type);
  }
  return block;
}

void Weights::allocate_values(DType type) { values_ = lay_out(&Weight::value, type); }

void Weights::allocate_gradients() { gradients_ = lay_out(&Weight::grad, values().type); }

void Weights::pack(Backend& backend) {
  for (Weight& weight : weights_) {
    if (!weight.is_multiplied()) continue;
    backend.products->pack(weight.forward, weight.value, Pass::forward);
    if (weight.grad) backend.products->pack(weight.backward, weight.value, Pass::backward);
  }
}

}  // namespace regard
