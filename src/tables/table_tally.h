#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tables/sniff/layout.h"
#include "tables/text_pair.h"

namespace regard {

// What became of a table's rows. Each is counted once.
struct TableTally {
  size_t data = 0, blank = 0, titles = 0, repeated_headers = 0;
  size_t incomplete_units = 0;  // of TMX, without one of the languages
  size_t joined_cells = 0;      // that had line breaks
  TextPair first;
  bool first_might_be_header = false;

  // One line: how the file was read, what it begins with, and what was skipped.
  std::string describe(const std::string& file, const TableLayout& layout,
                       const std::vector<std::string>& remarks) const;
};

// Signs that the wrong columns are being read.
std::vector<std::string> doubts_about(const TableLayout& layout, const FirstRows& rows,
                                      const TableOptions& options, const std::string& file);

}  // namespace regard
