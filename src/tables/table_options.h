#pragma once

#include <optional>
#include <string>

#include "io/line_reader.h"

namespace regard {

// `csv` leaves the choice between commas and semicolons to the content. `lines` is one column.
enum class TableFormat {
  automatic,
  tsv,
  csv,
  csv_comma,
  csv_semicolon,
  csv_tab,
  jsonl,
  pipes,
  tmx,
  lines
};

enum class HeaderRow { automatic, yes, no };

// How to find pairs in a user's files.
struct TableOptions {
  ReadOptions text;
  std::string source_language, target_language;

  TableFormat format = TableFormat::automatic;
  HeaderRow header = HeaderRow::automatic;
  // Each is a number from 1, a header name, or empty for the default.
  std::string source_column, target_column;
  std::string features_column;  // or "none"
  // Whether the model reads feature tags, where there is a model already.
  std::optional<bool> model_has_tags;

  bool names_features() const { return !features_column.empty() && features_column != "none"; }
  bool names_columns() const {
    return !source_column.empty() || !target_column.empty() || names_features();
  }
};

// What a command needs of each row.
enum class NeededSides { source, both };

enum class ReadMode {
  whole,     // nothing is done until the end, so waiting is harmless; a long line is refused
  streamed,  // each row is answered as it comes; a long line is marked as cut
};

}  // namespace regard
