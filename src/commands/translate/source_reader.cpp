#include "commands/translate/source_reader.h"

#include <algorithm>

#include "base/fail.h"
#include "base/messages.h"
#include "base/text_parts.h"
#include "base/unicode.h"
#include "documents/document.h"
#include "io/file_kinds.h"

namespace regard {

size_t SourceRow::bytes() const {
  size_t total = source.size();
  for (const std::string& cell : cells) total += sizeof(std::string) + cell.size();
  return total;
}

SourceReader::SourceReader(const std::string& path, const TableOptions& options, bool is_table)
    : expects_tabs_(options.model_has_tags.value_or(false)) {
  if (is_table) {
    table_.emplace(path, options, NeededSides::source, ReadMode::streamed);
  } else {
    lines_.emplace(path, options.text);
  }
}

std::optional<SourceRow> SourceReader::next() {
  SourceRow row;
  if (!(table_ ? table_->next(row) : lines_->next(row.source))) return std::nullopt;
  if (lines_) {
    row.number = lines_->line_number();
    row.was_cut = lines_->last_was_cut();
    const ptrdiff_t tabs = std::ranges::count(trimmed(row.source), '\t');
    most_tabs_ = std::max(most_tabs_, tabs);
    has_plain_line_ = has_plain_line_ || (tabs == 0 && !is_blank(row.source));
  }
  return row;
}

std::string SourceReader::place(int64_t number) const {
  return table_ ? table_->place(number) : fmt::format("line {}", number);
}

void SourceReader::report(Listener& listener) const {
  if (table_) return Messages{{table_->note()}, table_->warnings()}.send_to(listener);
  const bool may_be_lines = extension_of(name()) == ".tsv" && most_tabs_ <= (expects_tabs_ ? 1 : 0);
  if (const DocumentFormat format = document_format_of(name());
      format > DocumentFormat::text && format != DocumentFormat::tmx)
    listener.warn(fmt::format(
        "each whole line of {} was translated; to keep its markup, add --document", name()));
  if ((has_table_extension(name()) && !may_be_lines) ||
      (expects_tabs_ ? most_tabs_ > 1 : most_tabs_ > 0 && !has_plain_line_)) {
    listener.warn(fmt::format(
        "each whole line of {} was translated; to read it as a table, add --source-column or "
        "--format table",
        name()));
  }
}

}  // namespace regard
