#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <memory>
#include <string>
#include <vector>

#include "io/line_reader.h"
#include "tables/table_options.h"

// Rows of cells, before anything is known of what they mean.
namespace regard {

constexpr size_t kMostColumns = 16384;  // as in a spreadsheet

struct RawRow {
  std::vector<std::string> cells;
  int64_t number = 0;         // of its first line, its row in a sheet, or its unit in TMX
  bool was_cut = false;       // its line was too long, so it has no cells
  std::vector<size_t> lists;  // the cells that JSON gave as lists
  bool is_comment = false;    // among the rows; its one cell is its line
  std::string record;         // the line, if it is JSON's
  double probability = 1;     // that a lexicon gives its entry

  // How many cells hold more than white space.
  size_t filled() const;
  bool blank() const { return !was_cut && filled() == 0; }
};

// The first rows of a file, from which its format, header and columns are judged.
using FirstRows = std::deque<RawRow>;

// The commonest number of cells in a row that is not blank. Of equals, the smallest.
size_t usual_width(const FirstRows& rows);

class RowSource {
 public:
  virtual ~RowSource() = default;

  // False at the end of the input.
  virtual bool next(RawRow& row) = 0;
  // Whether `next` would return without waiting.
  virtual bool ready() = 0;

  // In a format that names each value: the columns that have been met so far.
  virtual std::vector<std::string> keys() const { return {}; }
  // For the user: what was left out of the text, and what may be wrong with it.
  virtual std::vector<std::string> remarks() const { return {}; }
  virtual std::vector<std::string> warnings() const { return {}; }
};

// Each line as a row of one cell. The formats that are made of lines read these.
std::unique_ptr<RowSource> line_rows(LineReader& file, ReadMode reading);

// Shows a source's next rows without using them up.
class Lookahead final : public RowSource {
 public:
  static constexpr size_t kRows = 200;  // not counting blank ones
  static constexpr size_t kBytes = size_t{4} << 20;

  Lookahead(std::unique_ptr<RowSource> source, ReadMode reading)
      : source_(std::move(source)), reading_(reading) {}

  // When streaming, it waits for one row and takes only what has arrived besides.
  const FirstRows& sample();
  // Whether any cell of that sample is filled.
  bool holds_text() const { return holds_text_; }
  // A fault that ended the sample early is otherwise thrown when its turn comes.
  void throw_any_fault() const;

  bool next(RawRow& row) override;
  bool ready() override { return !held_.empty() || fault_ || source_->ready(); }

  const RowSource& source() const { return *source_; }

 private:
  std::unique_ptr<RowSource> source_;
  ReadMode reading_;
  FirstRows held_;
  bool holds_text_ = false;
  std::exception_ptr fault_;
};

}  // namespace regard
