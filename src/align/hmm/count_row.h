#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace regard {

// One source word's counts, by target word. Looking up is most of an aligner's work. With a small
// table for each word, a common word's stays in cache, and a rare one's is a line or two of it.
class CountRow {
 public:
  double at(int32_t key) const { return slots_.empty() ? 0 : slots_[slot_of(key)].count; }

  void prefetch(int32_t key) const {
    if (!slots_.empty()) __builtin_prefetch(&slots_[home_of(key)]);
  }

  void add(int32_t key, double count) {
    if (3 * size_ >= slots_.size()) grow();
    Slot& slot = slots_[slot_of(key)];
    size_ += slot.key == kFree ? 1 : 0;
    slot = {key, slot.count + count};
  }

  // It may change the counts.
  void for_each(const auto& visit) {
    for (Slot& slot : slots_) {
      if (slot.key != kFree) visit(slot.key, slot.count);
    }
  }

 private:
  static constexpr int32_t kFree = -1;
  struct Slot {
    int32_t key = kFree;
    double count = 0;
  };

  size_t wrapped(size_t i) const { return i & (slots_.size() - 1); }
  size_t home_of(uint64_t key) const { return wrapped(key * 0x9e3779b97f4a7c15U >> 32); }
  size_t slot_of(int32_t key) const {
    size_t i = home_of(key);
    // One test, as finding the key and finding none are about as likely, and cannot be foreseen.
    while (std::min<uint32_t>(slots_[i].key ^ key, slots_[i].key ^ kFree) != 0) i = wrapped(i + 1);
    return i;
  }

  void grow() {
    const size_t wanted = std::max<size_t>(4, 2 * slots_.size());
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(wanted))) {
      if (slot.key != kFree) slots_[slot_of(slot.key)] = slot;
    }
  }

  std::vector<Slot> slots_;  // a power of 2, about a third full at most
  size_t size_ = 0;
};

}  // namespace regard
