#include "tables/entry_writer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/text_parts.h"
#include "tables/rows/separated_rows.h"
#include "tables/rows/word_rows.h"

namespace regard {
namespace {

// Kaldi takes its logarithm.
std::string as_probability(double value) { return fmt::format("{:.4f}", std::max(value, 1e-4)); }

// A word on each line, and nothing else.
bool is_list(const TableLayout& layout) { return layout.width <= 1; }

// Excel's "Unicode Text" has quotes, which a lexicon that is made from a list must not inherit.
bool has_plain_tabs(const TableLayout& layout) {
  const Dialect& dialect = layout.dialect;
  return dialect.format == TableFormat::tsv || dialect.format == TableFormat::lines ||
         (dialect.format == TableFormat::csv && dialect.separator == "\t" && is_list(layout));
}

std::string in_treebank(const TableRow& row, std::span<const EntryWriter::Answer> answers,
                        std::optional<size_t> column, bool with_confidence) {
  std::vector<std::string> cells = row.cells;
  cells.resize(kConlluColumns);
  if (column && *column < cells.size()) cells[*column] = answers.front().text;
  if (with_confidence) {
    constexpr std::string_view kKey = "Confidence=";
    std::vector<std::string> misc = split_cells(cells.back(), "|");
    std::erase_if(misc,
                  [&](const std::string& one) { return one == "_" || one.starts_with(kKey); });
    misc.push_back(std::string(kKey) + as_probability(answers[0].probability));
    cells.back() = fmt::format("{}", fmt::join(misc, "|"));
  }
  for (std::string& cell : cells) {
    std::ranges::replace(cell, '\t', ' ');
    if (cell.empty()) cell = "_";
  }
  return fmt::format("{}\n", fmt::join(cells, "\t"));
}

}  // namespace

std::string EntryWriter::write(const TableRow& row, std::span<const Answer> answers) {
  const TableLayout& layout = table_.layout();
  const bool is_data = row.kind == RowKind::data && !row.was_cut;
  if (layout.dialect.has_words() && !is_data) return fmt::format("{}\n", fmt::join(row.cells, ""));
  if (layout.dialect.format == TableFormat::conllu)
    return in_treebank(row, answers, layout.answer, with_probabilities_);
  // Kaldi refuses a lexicon with a blank line.
  if (is_list(layout) && !row.was_cut && std::ranges::all_of(row.cells, is_blank)) return "";
  // A word's further pronunciations would only repeat its answers.
  const bool is_word_list = layout.dialect.has_words() || layout.may_have_probabilities;
  if (is_data && is_word_list && std::exchange(last_source_, row.source) == row.source) return "";
  return layout.dialect.has_words() ? in_lexicon(row, answers) : in_table(row, answers);
}

std::string EntryWriter::in_lexicon(const TableRow& row, std::span<const Answer> answers) const {
  const Dialect& dialect = table_.layout().dialect;
  const bool spells = table_.layout().source == 1;
  std::string lines;
  for (int rank = 0; const auto& [text, probability] : answers) {
    lines += spells ? text : row.cells[0];
    if (dialect.first_variant > 0 && rank > 0 && !spells)
      lines += fmt::format("({})", dialect.first_variant + rank - 1);
    if (with_probabilities_ || dialect.has_probabilities)
      lines.append(dialect.separator).append(as_probability(probability));
    lines.append(dialect.separator).append(spells ? row.cells[1] : text) += '\n';
    ++rank;
  }
  return lines;
}

// With tabs it is for other programs, which would take the guard in "'-ing" for a letter.
std::string EntryWriter::line_of(std::span<const std::string> cells) const {
  if (!has_plain_tabs(table_.layout())) return cells_.line_of(cells);
  return table_line(Dialect{}, cells, Formulas::left);
}

std::string EntryWriter::in_table(const TableRow& row, std::span<const Answer> answers) {
  const TableLayout& layout = table_.layout();
  const auto line_with = [&](std::vector<std::string> cells, const std::string* text,
                             const std::string& probability, bool with_probability) {
    const size_t column = layout.answer.value_or(layout.width);
    cells.resize(std::max(cells.size(), column + 1));
    if (text != nullptr) cells[column] = *text;
    if (with_probability) cells.insert(cells.begin() + column, probability);
    return line_of(cells);
  };
  const auto header = [&](const std::vector<std::string>& names) {
    const std::string added = "output";
    return line_with(names, layout.answer ? nullptr : &added, "probability", with_probabilities_);
  };
  std::string lines = std::exchange(has_written_, true) || has_plain_tabs(layout)
                          ? ""
                          : table_opening(cells_.dialect());
  if (layout.width > 0 && !std::exchange(has_begun_, true) && layout.dialect.is_keyed())
    lines += header(layout.names);
  if (row.kind == RowKind::header) return lines + header(row.cells);
  if (row.kind != RowKind::data || row.was_cut) return lines + line_of(row.cells);
  // The numbers that were there belong to another pronunciation.
  const bool had_numbers = layout.may_have_probabilities && has_probabilities_between(row.cells);
  std::vector<std::string> cells = had_numbers ? std::vector{row.cells.front()} : row.cells;
  if (is_list(layout)) cells.front() = trimmed(row.cells.front());
  for (const auto& [text, probability] : answers) {
    lines +=
        line_with(cells, &text, as_probability(probability), with_probabilities_ || had_numbers);
  }
  return lines;
}

}  // namespace regard
