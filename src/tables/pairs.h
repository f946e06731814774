#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/messages.h"
#include "tables/table_options.h"
#include "tables/text_pair.h"

namespace regard {

struct TableLayout;

// Streams pairs from two line-aligned files, from one table, or from catalogues.
class PairReader {
 public:
  virtual ~PairReader() = default;

  // Every row gives one, or if it is read whole, one for each answer in its target's cell. Its kind
  // says if it is data. False at the end of the input.
  virtual bool next(TextPair& pair) = 0;
  // Whether the next pair has arrived, as LineReader::ready.
  virtual bool ready() = 0;
  // For messages about the pair last returned: "a.tsv, line 3" or "a.en and a.de, line 3".
  virtual std::string where() const = 0;
  // Of a table, all those of that pair's row.
  virtual std::vector<std::string> cells() const { return {}; }
  // Of JSON Lines, that row's line.
  virtual std::string record() const { return {}; }

  // These describe what has been read so far.
  virtual const TableLayout* layout() const { return nullptr; }  // if it reads one table
  virtual bool has_tags() const { return false; }
  // Whether its rows are the words of a text, so that those of one source are not alternatives.
  virtual bool is_running_text() const { return false; }
  // For TableOptions::earlier.
  virtual ColumnNames column_names() const { return {}; }
  // Where the files themselves say which they are.
  virtual ColumnNames languages() const { return {}; }
  // If no pair was data: "a.csv is empty", or what it has instead.
  virtual std::string why_empty() const = 0;
  virtual std::string note() const = 0;
  virtual std::vector<std::string> warnings() const { return {}; }
};

std::unique_ptr<PairReader> open_pairs(const std::vector<std::string>& files,
                                       const TableOptions& options, ReadMode reading);

// For a table that is read beside a command's input, to which alone the flags for tables apply.
Messages without_advice_of_flags(Messages messages);

}  // namespace regard
