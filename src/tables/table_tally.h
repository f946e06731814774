#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tables/layout.h"
#include "tables/text_pair.h"

namespace regard {

// What became of a table's rows. Each is counted once.
struct TableTally {
  size_t data = 0, blank = 0, comments = 0, titles = 0, repeated_headers = 0;
  size_t incomplete_units = 0;  // of TMX, without one of the languages
  size_t joined_cells = 0;      // that had line breaks
  size_t padded = 0;            // pairs with a space at the start or end of a side
  size_t other_answers = 0;     // in cells that hold several
  size_t with_probabilities = 0;
  TextPair first;

  // One line: how the file was read, what it begins with, and what was skipped.
  std::string describe(const std::string& file, const TableLayout& layout,
                       const std::vector<std::string>& remarks) const;
};

// Such spaces are text, and to a model of characters they matter. But nobody can see them.
bool is_padded(const TextPair& pair);
std::string describe_padding(size_t pairs);

}  // namespace regard
