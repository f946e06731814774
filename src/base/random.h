#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

namespace regard {

// SplitMix64's output function.
constexpr uint64_t scramble(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
  return x ^ (x >> 31);
}

// A counter-based generator. A stream is named by its keys, as in Random(seed).at("shuffle")
// .at(epoch), so it has no state to save and does not depend on what was drawn before it.
// The standard library's distributions differ between implementations; these do not.
class Random {
 public:
  explicit constexpr Random(uint64_t seed) : state_(scramble(seed + kStride)) {}

  constexpr Random at(uint64_t key) const { return Random(state_ ^ scramble(key + kStride)); }
  constexpr Random at(std::string_view key) const {
    Random stream = at(key.size());
    for (const char c : key) stream = stream.at(static_cast<unsigned char>(c));
    return stream;
  }

  constexpr uint64_t bits() { return scramble(state_ += kStride); }
  // In [0, 1).
  constexpr double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
  // In [0, bound). The bias is below bound / 2^64.
  constexpr uint64_t below(uint64_t bound) { return bits() % bound; }
  double normal();

  template <class T>
  void shuffle(std::span<T> items) {
    for (size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[below(i)]);
  }

 private:
  static constexpr uint64_t kStride = 0x9e3779b97f4a7c15U;
  uint64_t state_;
};

}  // namespace regard
