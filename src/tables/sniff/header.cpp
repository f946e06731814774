#include "tables/sniff/header.h"

#include <algorithm>
#include <set>

#include "base/fail.h"
#include "base/wording.h"
#include "tables/names.h"
#include "tables/sniff/cells.h"
#include "tables/sniff/column_names.h"
#include "tables/sniff/sniff.h"

namespace regard {
namespace {

constexpr size_t kMostTitleRows = 10;
constexpr size_t kMostRowsSetOff = 3;  // of a title that only the blank row after it gives away

enum class NameEvidence { none, codes, words };

struct HeaderSearch {
  const FirstRows& rows;
  const TableOptions& options;
  bool heeds_codes = true;

  // Two names of different meanings. "source, Quelle" and "form, forms" are pairs.
  NameEvidence name_evidence(const RawRow& row) const {
    std::set<std::string> meanings;
    bool all_short = true;
    for (const std::string& cell : row.cells) {
      if (const auto name = known_name(cell)) {
        meanings.insert(name->meaning);
        all_short = all_short && (name->is_bare_code || cell.size() <= 3);
      } else if (names_language(cell, options.source_language) ||
                 names_language(cell, options.target_language)) {
        meanings.insert(folded_name(cell));
      }
    }
    if (meanings.size() < 2) return NameEvidence::none;
    return all_short ? NameEvidence::codes : NameEvidence::words;
  }

  // A title is narrower than its header, or is a few rows set off from it by a blank one.
  bool has_only_title_above(size_t row) const {
    size_t above = 0;
    size_t widest = 0;
    for (size_t i = 0; i < row; ++i) {
      above += rows[i].blank() ? 0 : 1;
      widest = std::max(widest, rows[i].filled());
    }
    return widest < rows[row].filled() || (above <= kMostRowsSetOff && rows[row - 1].blank());
  }

  bool is_named_by_flags(size_t row) const {
    int found = 0;
    for (const std::string& flag :
         {options.source_column, options.target_column,
          options.names_features() ? options.features_column : "", options.prefix_column}) {
      if (!flag.empty() && !column_number(flag) && !columns_named(rows[row].cells, flag).empty()) {
        ++found;
      }
    }
    return found >= 2 || (found == 1 && has_only_title_above(row));
  }

  bool has_known_names(size_t row) const {
    // A name that a neighbouring row has too is a value, as where each row states its languages.
    RawRow own = rows[row];
    for (const size_t near : {row - 1, row + 1}) {
      if (near >= rows.size() || rows[near].cells == rows[row].cells) continue;
      for (size_t i = 0; i < std::min(own.cells.size(), rows[near].cells.size()); ++i) {
        if (own.cells[i] == rows[near].cells[i]) own.cells[i].clear();
      }
    }
    const NameEvidence evidence = name_evidence(own);
    if (evidence != NameEvidence::codes || !heeds_codes) return evidence == NameEvidence::words;
    // In a list of short words, "it, es" is one pair among others.
    return has_only_title_above(row) && std::ranges::none_of(rows, [&](const RawRow& other) {
             return name_evidence(other) == NameEvidence::codes &&
                    folded_name(other.cells.front()) != folded_name(rows[row].cells.front());
           });
  }

  // A data frame numbers the columns that nobody named: "0, 1" in pandas, and "V1, V2" in R.
  bool numbers_columns(size_t row) const {
    const std::vector<std::string>& cells = rows[row].cells;
    const std::string& last = cells.back();
    if (cells.size() < 2 || last.empty() || last.size() > 2 || last.back() < '1') return false;
    std::string name = last;
    size_t count = 0;
    for (; count < cells.size() && cells[cells.size() - 1 - count] == name; ++count) --name.back();
    const auto beneath = cells_in(rows, cells.size() - 1, rows[row].number + 1, cells);
    return count >= 2 && name.back() <= '0' && content_of(beneath) != Content::codes;
  }

  std::optional<size_t> find() const {
    const bool is_wide = std::ranges::any_of(rows, [](const RawRow& r) { return r.filled() > 1; });
    std::vector<size_t> candidates;
    for (size_t i = 0, seen = 0; i < rows.size() && seen <= kMostTitleRows; ++i) {
      seen += rows[i].blank() ? 0 : 1;
      if (rows[i].filled() > (is_wide ? 1 : 0)) candidates.push_back(i);
    }
    for (const auto sign : {&HeaderSearch::is_named_by_flags, &HeaderSearch::has_known_names}) {
      for (const size_t row : candidates) {
        if ((this->*sign)(row)) return row;
      }
    }
    for (const size_t row : candidates) {
      if (!has_only_title_above(row)) continue;
      if (numbers_columns(row) || is_shaped_like_header(rows, row)) return row;
    }
    if (options.header == HeaderRow::yes && !candidates.empty()) return candidates.front();
    return std::nullopt;
  }
};

}  // namespace

bool holds_column_names(std::vector<std::string> cells) {
  return HeaderSearch{{}, {}}.name_evidence({.cells = std::move(cells)}) == NameEvidence::words;
}

void find_header(TableLayout& layout, const FirstRows& rows, const TableOptions& options,
                 const std::string& file) {
  if (options.header == HeaderRow::no) return;
  // The programs that write "it ||| es" write no header.
  const HeaderSearch search{rows, options, layout.dialect.separator != "|||"};
  if (const auto row = search.find()) {
    if (options.header != HeaderRow::yes && !search.has_only_title_above(*row) &&
        !search.is_named_by_flags(*row)) {
      refuse(
          "{}, {}: this row ({}) looks like a header, but there are pairs above it; use "
          "--header yes to skip them as a title, or --header no to read every row as a pair",
          file, layout.dialect.place(rows[*row].number), excerpts(rows[*row].cells));
    }
    layout.names = rows[*row].cells;
    layout.first_line = layout.header_line = rows[*row].number;
    // R gives its row numbers no heading.
    if (usual_width({rows.begin() + *row + 1, rows.end()}) == layout.names.size() + 1 &&
        rows[*row + 1].filled() > layout.names.size() && rows[*row + 1].cells.front() == "1") {
      layout.names.insert(layout.names.begin(), "");
    }
    return;
  }
  // With no header, a title must be set off by a blank row from rows that are all wider.
  const auto is_narrow = [](const RawRow& row) { return row.filled() == 1; };
  const auto wide = std::ranges::find_if(rows, [](const RawRow& row) { return row.filled() > 1; });
  const size_t above = std::count_if(rows.begin(), wide, is_narrow);
  if (wide != rows.end() && above > 0 && above <= kMostRowsSetOff && std::prev(wide)->blank() &&
      std::none_of(wide, rows.end(), is_narrow)) {
    layout.first_line = wide->number;
  }
  for (const std::string& cell : (wide == rows.end() ? rows.front() : *wide).cells) {
    if (const auto name = known_name(cell)) layout.might_have_header |= !name->is_bare_code;
  }
}

}  // namespace regard
