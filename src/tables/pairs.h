#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/line_reader.h"

namespace regard {

struct TextPair {
  std::string source, target;
  bool was_cut = false;  // if so, either side may be incomplete
};

// What becomes of a line longer than LineReader::kMaxLineBytes.
enum class LongLines { refuse, cut };

// Streams pairs from two line-aligned files, or from one table: tab-separated, with no quoting,
// the source in column 1 and the target in column 2. Every line gives a pair, so a blank row gives
// a blank one.
class PairReader {
 public:
  explicit PairReader(const std::vector<std::string>& files, const ReadOptions& options = {},
                      LongLines long_lines = LongLines::refuse);
  PairReader(PairReader&&) noexcept;
  PairReader& operator=(PairReader&&) noexcept;
  ~PairReader();

  // False at the end of the input.
  bool next(TextPair& pair);
  // Whether the next pair has arrived, as LineReader::ready.
  bool ready();
  // For messages about the pair last returned: "a.tsv, line 3" or "a.en and a.de, line 3".
  std::string where() const;

  // One way of laying pairs out in files.
  class Format;

 private:
  std::unique_ptr<Format> format_;
  LongLines long_lines_;
};

}  // namespace regard
