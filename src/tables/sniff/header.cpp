#include "tables/sniff/header.h"

#include <algorithm>
#include <set>

#include "base/fail.h"
#include "base/wording.h"
#include "tables/sniff/column_names.h"
#include "tables/sniff/header_shape.h"

namespace regard {
namespace {

constexpr size_t kMostTitleRows = 10;
constexpr size_t kMostRowsSetOff = 3;  // of a title that only the blank row after it gives away

enum class NameEvidence { none, codes, words };

// Two names of different meanings. "source, Quelle" and "form, forms" are pairs.
NameEvidence name_evidence(const RawRow& row, const TableOptions& options) {
  std::set<std::string> meanings;
  bool all_short = true;
  for (const std::string& cell : row.cells) {
    if (const auto name = known_name(cell)) {
      meanings.insert(name->meaning);
      all_short = all_short && (name->is_bare_code || cell.size() <= 3);
    } else if (!cell.empty() && (folded_name(cell) == folded_name(options.source_language) ||
                                 folded_name(cell) == folded_name(options.target_language))) {
      meanings.insert(folded_name(cell));
    }
  }
  if (meanings.size() < 2) return NameEvidence::none;
  return all_short ? NameEvidence::codes : NameEvidence::words;
}

std::vector<std::string> names_in_flags(const TableOptions& options) {
  std::vector<std::string> names{options.source_column, options.target_column};
  if (options.names_features()) names.push_back(options.features_column);
  std::erase_if(names, [](const std::string& name) { return name.empty() || column_number(name); });
  return names;
}

class HeaderSearch {
 public:
  HeaderSearch(const FirstRows& rows, const TableOptions& options, const std::string& file)
      : rows_(rows), options_(options), file_(file) {
    const bool is_wide =
        std::ranges::any_of(rows, [](const RawRow& row) { return row.filled() > 1; });
    for (size_t i = 0, seen = 0; i < rows.size() && seen <= kMostTitleRows; ++i) {
      if (rows[i].blank()) continue;
      ++seen;
      if (rows[i].filled() > 1 || !is_wide) candidates_.push_back(i);
    }
  }

  std::optional<size_t> first_candidate() const {
    return candidates_.empty() ? std::nullopt : std::optional(candidates_.front());
  }

  std::optional<size_t> by_flags(std::span<const std::string> wanted) const {
    for (const size_t row : candidates_) {
      const auto found = std::ranges::count_if(wanted, [&](const std::string& name) {
        return !columns_named(rows_[row].cells, name).empty();
      });
      if (found >= 2 || (found == 1 && has_only_title_above(row))) return row;
    }
    return std::nullopt;
  }

  std::optional<size_t> by_known_names() const {
    for (const size_t row : candidates_) {
      const NameEvidence evidence = name_evidence(rows_[row], options_);
      if (evidence == NameEvidence::none) continue;
      if (evidence == NameEvidence::codes) {
        if (has_only_title_above(row) && !has_other_codes(row)) return row;
        continue;
      }
      if (has_only_title_above(row) || options_.header == HeaderRow::yes) return row;
      refuse(
          "{}, line {}: this row ({}) looks like a header, but there are pairs above it; use "
          "--header yes to skip them as a title, or --header no to read every row as a pair",
          file_, rows_[row].number, excerpts(rows_[row].cells));
    }
    return std::nullopt;
  }

  std::optional<size_t> by_shape() const {
    for (const size_t row : candidates_) {
      if (has_only_title_above(row) && is_shaped_like_header(rows_, row)) return row;
    }
    return std::nullopt;
  }

 private:
  // A title is narrower than its header, or is a few rows set off from it by a blank one.
  bool has_only_title_above(size_t row) const {
    size_t above = 0;
    size_t widest = 0;
    for (size_t i = 0; i < row; ++i) {
      above += rows_[i].blank() ? 0 : 1;
      widest = std::max(widest, rows_[i].filled());
    }
    return widest < rows_[row].filled() || (above <= kMostRowsSetOff && rows_[row - 1].blank());
  }

  // In a list of short words, "it, es" is one pair among others.
  bool has_other_codes(size_t row) const {
    const std::string first = folded_name(rows_[row].cells.front());
    return std::ranges::any_of(rows_, [&](const RawRow& other) {
      return name_evidence(other, options_) == NameEvidence::codes &&
             folded_name(other.cells.front()) != first;
    });
  }

  const FirstRows& rows_;
  const TableOptions& options_;
  const std::string& file_;
  std::vector<size_t> candidates_;
};

}  // namespace

std::optional<size_t> find_header(const FirstRows& rows, const TableOptions& options,
                                  const std::string& file) {
  if (options.header == HeaderRow::no) return std::nullopt;
  const HeaderSearch search(rows, options, file);
  if (const auto row = search.by_flags(names_in_flags(options))) return row;
  if (const auto row = search.by_known_names()) return row;
  if (const auto row = search.by_shape()) return row;
  return options.header == HeaderRow::yes ? search.first_candidate() : std::nullopt;
}

std::optional<size_t> find_end_of_title(const FirstRows& rows) {
  const auto is_narrow = [](const RawRow& row) { return row.filled() == 1; };
  const auto wide = std::ranges::find_if(rows, [](const RawRow& row) { return row.filled() > 1; });
  const size_t above = std::count_if(rows.begin(), wide, is_narrow);
  if (wide == rows.end() || above == 0 || above > kMostRowsSetOff || !std::prev(wide)->blank() ||
      std::any_of(wide, rows.end(), is_narrow)) {
    return std::nullopt;
  }
  return wide - rows.begin();
}

bool might_be_header(const RawRow& row) {
  return std::ranges::any_of(row.cells, [](const std::string& cell) {
    const auto name = known_name(cell);
    return name && !name->is_bare_code;
  });
}

}  // namespace regard
