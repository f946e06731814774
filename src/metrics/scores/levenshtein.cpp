#include "metrics/scores/edits.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "base/fail.h"

namespace regard {

void check_editable(std::u32string_view symbols) {
  if (symbols.size() > kMostEditedSymbols) {
    refuse("a text of {} symbols is too long to compare by edits, which allow {}; split it",
           symbols.size(), kMostEditedSymbols);
  }
}

size_t levenshtein(std::u32string_view a, std::u32string_view b) {
  check_editable(a);
  check_editable(b);
  std::vector<size_t> row(b.size() + 1);  // from what has been read of `a`, to each prefix of `b`
  std::iota(row.begin(), row.end(), 0);
  for (const char32_t symbol : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t substituted = diagonal + (symbol == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({substituted, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace regard
