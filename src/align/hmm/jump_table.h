#pragma once

#include <cstdint>
#include <vector>

#include "align/hmm/forward_backward.h"

namespace regard {

// The jumps from the words of one side. Each of the commonest words has its own (He, 2007): an
// article, say, is often followed two places on, past an adjective. The others share theirs.
class JumpTable {
 public:
  static constexpr int kRows = 128;
  static constexpr int kStartRow = 0;
  using Counts = std::vector<Jumps>;  // for each row

  // `frequencies` is by word.
  explicit JumpTable(const std::vector<int64_t>& frequencies);

  int row_of(int32_t word) const { return rows_of_words_[word]; }
  const Jumps& operator[](int row) const { return rows_[row]; }

  void estimate(const Counts& counts);

 private:
  std::vector<uint8_t> rows_of_words_;
  std::vector<Jumps> rows_;
};

}  // namespace regard
