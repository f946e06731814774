#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "align/hmm/word_index.h"
#include "io/scratch_file.h"

namespace regard {

// One for the source, and one for the target.
template <class T>
using BySide = std::array<T, 2>;
constexpr int kSourceSide = 0, kTargetSide = 1;

// Pairs as numbers, to be gone over many times. All but the last few million words are on disk.
class Bitext {
 public:
  struct Pair {
    int64_t index = 0;
    BySide<std::span<const int32_t>> spellings;

    // The links that it could have.
    int64_t cells() const { return std::ssize(spellings[0]) * std::ssize(spellings[1]); }
  };
  using BatchVisitor = std::function<void(std::span<const Pair>)>;

  explicit Bitext(size_t words_in_memory = size_t{1} << 22) : segment_size_(words_in_memory) {}

  int32_t number_of(std::string_view spelling);
  // Takes those numbers. If either side is empty, both are kept so.
  void add(std::span<const int32_t> source, std::span<const int32_t> target);

  int64_t size() const { return size_; }
  int64_t cells() const { return cells_; }
  const WordIndex& index() const { return index_; }
  // How often each word occurs on a side.
  const std::vector<int64_t>& frequencies(int side) const { return frequencies_[side]; }

  // Visits about one pair in `thinning`, in order. That is a power of 2, and each sample holds the
  // thinner ones. A batch ends where it has enough work for many threads.
  void for_each_batch(int64_t thinning, const BatchVisitor& visit) const;

 private:
  WordIndex index_;
  BySide<std::vector<int64_t>> frequencies_;
  int64_t size_ = 0, cells_ = 0;
  std::vector<int32_t> last_segment_;
  size_t segment_size_;
  std::vector<size_t> sizes_on_disk_;
  std::optional<ScratchFile> disk_;
};

}  // namespace regard
