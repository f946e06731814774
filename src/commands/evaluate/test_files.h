#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "metrics/evaluation/evaluation.h"
#include "regard/evaluation.h"
#include "tables/table_options.h"

// The files of `evaluate`, read and lined up.
namespace regard {

struct TestFiles : TestTexts {
  std::string output_column;  // empty if the output and the baseline are plain lines

  bool has_sources(const TableOptions& options) const;
};

// Those of a file, or those in its place.
std::vector<std::string> lines_of(const Lines& text, const ReadOptions& options);

// Refuses files that are empty, or that do not have the same number of rows.
TestSet read_test_set(const TestFiles& files, const TableOptions& options, Listener& listener);

}  // namespace regard
