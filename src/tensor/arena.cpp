#include "tensor/arena.h"

#include <algorithm>

namespace regard {

size_t Arena::capacity() const {
  size_t total = 0;
  for (const Buffer& block : blocks_) total += block.size();
  return total;
}

// Host pages are free until touched. Device memory is not, but each allocation of it is slow.
size_t Arena::next_block_size() const {
  if (device_ != nullptr) return std::max(size_t{16} << 20, capacity() / 8);
  return blocks_.empty() ? size_t{256} << 10 : blocks_.back().size();
}

std::byte* Arena::allocate(size_t bytes) {
  // A GPU matmul's rounding may depend on its operands' alignment.
  bytes = round_up(bytes, device_ != nullptr ? Device::kAlignment : kCacheLine);
  if (blocks_.empty() || used_ + bytes > blocks_.back().size()) {
    blocks_.emplace_back(std::max(bytes, next_block_size()), device_);
    used_ = 0;
  }
  std::byte* memory = blocks_.back().data() + used_;
  used_ += bytes;
  held_ += bytes;
  most_held_ = std::max(most_held_, held_);
  return memory;
}

Tensor Arena::tensor(int rows, int cols, DType type) {
  // Long rows start on a cache line. Rows a multiple of 1 KiB apart would compete for a few of a
  // processor's cache sets, so they get one line more.
  size_t row_bytes = cols * size_of(type);
  if (row_bytes > kCacheLine) row_bytes = round_up(row_bytes, kCacheLine);
  if (row_bytes % 1024 == 0 && device_ == nullptr) row_bytes += kCacheLine;
  return {allocate(rows * row_bytes),
          rows,
          cols,
          static_cast<int>(row_bytes / size_of(type)),
          type,
          device_};
}

void Arena::rewind(Mark mark) {
  held_ = mark.held;
  used_ = mark.used;
  blocks_.resize(mark.blocks);
}

void Arena::reset() {
  used_ = held_ = 0;
  if (blocks_.size() < 2 && most_held_ <= capacity()) return;
  // Spare room would lie in huge pages, which one touch makes resident.
  const size_t total = device_ != nullptr ? capacity() : most_held_ + most_held_ / 16;
  blocks_.clear();
  blocks_.emplace_back(total, device_);
}

}  // namespace regard
