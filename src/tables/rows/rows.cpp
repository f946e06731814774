#include "tables/rows/rows.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/unicode.h"
#include "documents/lines.h"
#include "regard/error.h"

namespace regard {
namespace {

class LineRows final : public RowSource {
 public:
  LineRows(LineReader& file, ReadMode reading) : file_(file), reading_(reading) {}

  bool next(RawRow& row) override {
    std::string line;
    if (!(reading_ == ReadMode::whole ? file_.next_whole(line) : file_.next(line))) return false;
    row = {.number = file_.line_number(), .was_cut = file_.last_was_cut()};
    // Files that were joined keep their byte-order marks.
    if (row.number > 1 && !file_.marked_encoding().empty())
      line.erase(0, line.size() - without_byte_order_mark(line).size());
    if (!row.was_cut) row.cells.push_back(std::move(line));
    return true;
  }

  bool ready() override { return file_.ready(); }

 private:
  LineReader& file_;
  ReadMode reading_;
};

size_t memory_of(const RawRow& row) {
  size_t bytes = sizeof(RawRow);
  for (const std::string& cell : row.cells) bytes += sizeof(std::string) + cell.size();
  return bytes;
}

}  // namespace

size_t RawRow::filled() const { return cells.size() - std::ranges::count_if(cells, is_blank); }

size_t usual_width(const FirstRows& rows) {
  std::map<size_t, size_t> counts;
  for (const RawRow& row : rows) {
    if (row.filled() > 0) ++counts[row.cells.size()];
  }
  if (counts.empty()) return 0;
  return std::ranges::max_element(counts, {}, [](const auto& count) { return count.second; })
      ->first;
}

std::unique_ptr<RowSource> line_rows(LineReader& file, ReadMode reading) {
  return std::make_unique<LineRows>(file, reading);
}

const FirstRows& Lookahead::sample() {
  if (!held_.empty()) return held_;
  throw_any_fault();
  try {
    for (size_t rows = 0, bytes = 0; rows < kRows && bytes < kBytes;) {
      if (reading_ == ReadMode::streamed && !held_.empty() && !source_->ready()) break;
      RawRow row;
      if (!source_->next(row)) break;
      rows += row.blank() ? 0 : 1;
      holds_text_ = holds_text_ || row.filled() > 0;
      bytes += memory_of(row);
      held_.push_back(std::move(row));
    }
  } catch (const InputError&) {
    if (reading_ == ReadMode::whole || held_.empty()) throw;
    fault_ = std::current_exception();
  }
  return held_;
}

void Lookahead::throw_any_fault() const {
  if (fault_) std::rethrow_exception(fault_);
}

bool Lookahead::next(RawRow& row) {
  if (held_.empty()) {
    throw_any_fault();
    return source_->next(row);
  }
  row = std::move(held_.front());
  held_.pop_front();
  return true;
}

}  // namespace regard
