#include "metrics/scores/ngrams.h"

#include <algorithm>
#include <bit>

#include "base/random.h"

namespace regard {

std::u32string WordSymbols::spell(std::span<const std::u32string_view> words) {
  std::u32string spelling;
  spelling.reserve(words.size());
  for (const std::u32string_view word : words) {
    const auto unused = static_cast<char32_t>(symbols_.size());
    spelling += symbols_.try_emplace(std::u32string(word), unused).first->second;
  }
  return spelling;
}

Ngrams::Ngrams(std::u32string_view hypothesis, size_t max_order)
    : max_order_(max_order),
      ngrams_(1),
      table_(std::bit_ceil(2 * hypothesis.size() * max_order), kEmpty) {
  ngrams_.reserve(1 + hypothesis.size() * max_order);
  for (size_t start = 0; start < hypothesis.size(); ++start) {
    Id prefix = kEmpty;
    for (const char32_t symbol : hypothesis.substr(start, max_order)) {
      Id& id = table_[slot_of(prefix, symbol)];
      if (id == kEmpty) {
        id = static_cast<Id>(ngrams_.size());
        ngrams_.push_back({.prefix = prefix, .last = symbol, .order = ngrams_[prefix].order + 1});
      }
      ++ngrams_[id].count;
      prefix = id;
    }
  }
}

std::vector<size_t> Ngrams::clipped_matches(std::span<const std::u32string> references) const {
  std::vector<uint32_t> most(ngrams_.size());
  for (const std::u32string_view reference : references) {
    std::vector<uint32_t> seen(ngrams_.size());
    for (size_t start = 0; start < reference.size(); ++start) {
      Id id = kEmpty;
      for (const char32_t symbol : reference.substr(start, max_order_)) {
        id = table_[slot_of(id, symbol)];
        if (id == kEmpty) break;
        most[id] = std::max(most[id], ++seen[id]);
      }
    }
  }

  std::vector<size_t> matches(max_order_);
  for (Id id = 1; id < ngrams_.size(); ++id) {
    matches[ngrams_[id].order - 1] += std::min(ngrams_[id].count, most[id]);
  }
  return matches;
}

size_t Ngrams::slot_of(Id prefix, char32_t last) const {
  const size_t mask = table_.size() - 1;
  for (size_t slot = scramble(uint64_t{prefix} << 32 | last) & mask;; slot = (slot + 1) & mask) {
    const Id id = table_[slot];
    if (id == kEmpty || (ngrams_[id].prefix == prefix && ngrams_[id].last == last)) return slot;
  }
}

}  // namespace regard
