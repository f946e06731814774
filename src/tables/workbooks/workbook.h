#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <pugixml.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "tables/rows/rows.h"

// What the readers of .xlsx and .ods share.
namespace regard {

// The zip archive of XML that a workbook is.
class WorkbookParts {
 public:
  explicit WorkbookParts(std::string_view zip);

  // False if there is no such part. Elements and attributes lose their namespace's prefix, which
  // each program chooses for itself.
  bool load(std::string_view name, pugi::xml_document& document) const;
  // What a part, or a sheet's cells, may swell to.
  uint64_t most_bytes() const { return most_bytes_; }

 private:
  std::string_view zip_;
  uint64_t most_bytes_;
};

struct SheetEntry {
  std::string name;
  bool is_hidden = false;
};

// One sheet of a workbook. Only rows that hold something are kept, each without its last empty
// cells, since a file may state a million empty ones.
class Sheet {
 public:
  // `wanted` is a name, a number from 1, or empty for the first sheet that is not hidden.
  Sheet(std::vector<SheetEntry> all, const std::string& wanted, uint64_t most_bytes);

  size_t index() const { return index_; }
  const std::string& name() const { return all_[index_].name; }
  std::vector<std::string> other_names() const;

  // Rows count from 1 and columns from 0. `count` is how often the cell or row is repeated.
  void add_cell(size_t column, const std::string& text, size_t count = 1);
  void end_row(size_t number, size_t count = 1);

  std::deque<RawRow> rows;
  size_t errors = 0;      // cells such as #N/A
  size_t uncomputed = 0;  // formulas that were saved without a value

 private:
  std::vector<SheetEntry> all_;
  size_t index_ = 0;
  uint64_t bytes_left_;
  std::vector<std::string> cells_;  // of the row that is being read
  uint64_t row_bytes_ = 0;
};

// Each gives nothing if the parts are not of its format.
std::optional<Sheet> read_xlsx(const WorkbookParts& parts, const std::string& wanted);
std::optional<Sheet> read_ods(const WorkbookParts& parts, const std::string& wanted);

}  // namespace regard
