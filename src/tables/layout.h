#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "regard/error.h"
#include "tables/table_options.h"

namespace regard {

// How a file is cut into rows and cells.
struct Dialect {
  TableFormat format = TableFormat::tsv;  // never automatic, and of the CSVs only csv
  std::string_view separator = "\t";      // of TSV, CSV, pipes and a lexicon
  bool padded = false;                    // in CSV, a space follows every separator
  int64_t separator_line = 0;             // the number of Excel's "sep=;" line, if there is one
  int64_t comment_lines = 0;              // above the table
  bool has_probabilities = false;         // in a lexicon, after each word
  int first_variant = 0;  // in a lexicon, the number that marks a word's second entry, if any does

  // Whether every value comes with its column's name, so that no row is a header.
  bool is_keyed() const {
    return format == TableFormat::jsonl || format == TableFormat::tmx || has_words();
  }
  bool has_words() const { return format == TableFormat::lexicon || format == TableFormat::conllu; }
  // For messages: "CSV with semicolons", "semicolon" and "line 3".
  std::string name() const;
  std::string separator_name() const;
  std::string place(int64_t number) const;
};

// Where things are in one table. Columns count from 0.
struct TableLayout {
  Dialect dialect;
  std::vector<std::string> names;  // the header's cells or the keys, if there are any
  int64_t header_line = 0;         // 0 if no row is a header
  int64_t first_line = 0;          // what comes before it is a title
  bool might_have_header = false;  // though none was found
  size_t width = 0;

  size_t source = 0;
  std::optional<size_t> target, features, prefix;
  std::optional<size_t> answer;  // the column that has or awaits targets, even if none is read
  bool may_have_probabilities = false;  // in any row, between its source and its target
  std::vector<std::string> doubts;      // signs that these are the wrong columns

  // For messages: its name in quotes, or "column 3".
  std::string describe(size_t column) const;
  ColumnNames chosen_names() const;
};

TableFormat format_by_extension(std::string_view path);
bool has_table_extension(std::string_view path);

// A translation memory has nothing in a language that was asked for.
struct MissingLanguage : InputError {
  using InputError::InputError;
};

}  // namespace regard
