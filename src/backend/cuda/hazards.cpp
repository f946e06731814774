#include "backend/cuda/hazards.h"

#include <algorithm>

namespace regard::cuda {

Hazards::Stretches::iterator Hazards::cut_at(const std::byte* address) {
  const auto next = stretches_.lower_bound(address);
  if (next != stretches_.end() && next->first == address) return next;
  return stretches_.emplace_hint(next, address,
                                 next == stretches_.begin() ? Ready{} : std::prev(next)->second);
}

void Hazards::note(const Tensor& tensor, bool writes) {
  if (!tensor || tensor.size() == 0) return;
  uses_.push_back(
      {cut_at(tensor.data), cut_at(tensor.address(tensor.rows - 1, tensor.cols)), writes});
}

int Hazards::place() {
  int wave = 0;
  for (const auto& [first, end, writes] : uses_) {
    for (auto stretch = first; stretch != end; ++stretch) {
      wave = std::max(wave, writes ? stretch->second.to_write : stretch->second.to_read);
    }
  }
  for (const auto& [first, end, writes] : uses_) {
    for (auto stretch = first; stretch != end; ++stretch) {
      Ready& ready = stretch->second;
      ready.to_write = std::max(ready.to_write, wave + 1);
      if (writes) ready.to_read = wave + 1;
    }
  }
  uses_.clear();
  return wave;
}

}  // namespace regard::cuda
