#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "metrics/alternatives.h"
#include "metrics/metric.h"
#include "regard/listener.h"
#include "tables/table_options.h"

// The files of `evaluate`, read and lined up.
namespace regard {

struct TestFiles {
  std::string output = "-";
  std::vector<std::string> references;
  std::string baseline, source;  // each may be empty
  std::string output_column;     // empty if the output and the baseline are plain lines

  bool has_sources(const TableOptions& options) const;
};

struct TestSet {
  // One for each row. A table's blank rows are left out.
  std::vector<std::string> output;
  std::vector<std::string> baseline;  // or none
  std::vector<std::string> sources;   // or none; without their feature tags
  References references;

  Alternatives by_source;  // empty if there are no sources
  bool is_table = false;

  struct Item {
    size_t row;
    std::span<const std::string> references;
  };
  // The rows that a metric scores, and what against.
  std::vector<Item> items_for(const Metric& metric) const;
};

// Refuses files that are empty, or that do not have the same number of rows.
TestSet read_test_set(const TestFiles& files, const TableOptions& options, Listener& listener);

}  // namespace regard
