#pragma once

#include <optional>
#include <string>

#include "io/line_reader.h"
#include "tables/archives.h"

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
  lines,
  lexicon,  // of CMUdict, Kaldi or MFA
  conllu,
  workbook,  // found by its bytes, and never stated
};

enum class HeaderRow { automatic, yes, no };

// What a table calls the two sides. Each may be empty.
struct ColumnNames {
  std::string source, target;

  bool empty() const { return source.empty() && target.empty(); }
};

// How to find pairs in a user's files.
struct TableOptions {
  ReadOptions text{.decompressor = open_decompressor};
  std::string source_language, target_language;

  TableFormat format = TableFormat::automatic;
  HeaderRow header = HeaderRow::automatic;
  // Each is a number from 1, a header name, or empty for the default.
  std::string source_column, target_column;
  std::string features_column;  // or "none"
  std::string prefix_column;    // of `translate`
  // Whether the model reads feature tags, where there is a model already.
  std::optional<bool> model_has_tags;
  std::string sheet;  // of a workbook: a name, a number from 1, or empty for the first
  // Those of the first table that had any, where several are read for one model.
  ColumnNames earlier;
  bool skips_drafts = false;       // that Regard wrote into a TMX file
  bool sources_are_names = false;  // of pictures, so that a column of identifiers may be them

  void follow(const ColumnNames& names) {
    if (earlier.empty()) earlier = names;
  }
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
