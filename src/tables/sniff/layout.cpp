#include "tables/sniff/layout.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "tables/sniff/column_names.h"
#include "tables/sniff/header.h"

namespace regard {
namespace {

using Column = std::optional<size_t>;

// Gives the source, the target and the features their columns: by flag, by language, by what the
// header calls them, and at last by their order.
class ColumnChoice {
 public:
  ColumnChoice(const TableLayout& table, const FirstRows& rows, const TableOptions& options,
               NeededSides sides, const std::string& file)
      : table_(table), rows_(rows), options_(options), sides_(sides), file_(file) {
    known_.reserve(table.names.size());
    for (const std::string& name : table.names) known_.push_back(known_name(name));
  }

  TableLayout choose() && {
    follow_flags();
    find_features();
    if (!source_) source_ = by_language(options_.source_language, "--source-language", true);
    if (!target_)
      target_ = by_language(options_.target_language, "--target-language", needs_target());
    follow_roles();
    if (is_tmx()) check_languages_are_clear();
    take_in_order();

    TableLayout layout = table_;
    layout.source = *source_;
    layout.target = needs_target() ? target_ : std::nullopt;
    layout.features = features_;
    return layout;
  }

 private:
  bool needs_target() const { return sides_ == NeededSides::both; }
  bool is_tmx() const { return table_.dialect.format == TableFormat::tmx; }
  bool is_free(size_t column) const {
    return source_ != column && target_ != column && features_ != column;
  }

  void follow_flags() {
    source_ = by_flag(options_.source_column);
    if (options_.names_features()) features_ = by_flag(options_.features_column);
    // Where only sources are read, the table need not have its targets yet.
    const std::string& target = options_.target_column;
    if (needs_target()) {
      target_ = by_flag(target);
    } else if (const auto number = column_number(target)) {
      if (*number > 0 && table_.width > 1) target_ = *number - 1;
    } else if (const auto named = columns_named(table_.names, target); !target.empty()) {
      if (named.size() == 1) target_ = named.front();
    }
  }

  Column by_flag(const std::string& flag) const {
    if (flag.empty()) return std::nullopt;
    const size_t column = column_number(flag) ? numbered(*column_number(flag)) : named(flag);
    if (!is_free(column)) {
      refuse("{}: two flags name column {}; give each a column of its own", file_, column + 1);
    }
    return column;
  }

  size_t numbered(size_t number) const {
    if (number == 0) refuse("there is no column 0; columns count from 1");
    if (number > table_.width) {
      refuse("{} has no column {}: read as {}, it has {}; check the number, or --table-format",
             file_, number, table_.dialect.name(), counted(table_.width, "column"));
    }
    return number - 1;
  }

  size_t named(const std::string& name) const {
    const std::vector<size_t> columns = columns_named(table_.names, name);
    if (columns.size() == 1) return columns.front();
    if (!columns.empty()) {
      refuse("{}: \"{}\" fits both column {} and column {} of {}; give the column's number", file_,
             name, columns[0] + 1, columns[1] + 1, excerpts(table_.names));
    }
    if (!table_.names.empty()) {
      refuse("{} has no column named \"{}\"; choose from {}", file_, name, excerpts(table_.names));
    }
    if (options_.header == HeaderRow::no) {
      refuse("with --header no, no column of {} is named \"{}\"; give its number", file_, name);
    }
    const auto first = std::ranges::find(rows_, usual_width(rows_),
                                         [](const RawRow& row) { return row.cells.size(); });
    refuse("{} has no column named \"{}\": its first row holds {}; give one of those, or a number",
           file_, name, first == rows_.end() ? "nothing" : excerpts(first->cells));
  }

  Column by_role(ColumnRole role) const {
    for (size_t i = 0; i < known_.size(); ++i) {
      if (is_free(i) && known_[i] && known_[i]->role == role) return i;
    }
    return std::nullopt;
  }

  void find_features() {
    if (features_ && options_.model_has_tags == false) {
      refuse("the model was trained without feature tags; leave out --features-column");
    }
    if (!options_.features_column.empty()) return;
    if (options_.model_has_tags.value_or(!options_.names_columns())) {
      features_ = by_role(ColumnRole::features);
    }
    // In "sentence, tags" the tags are what is to be learnt.
    if (!options_.model_has_tags && needs_target() && table_.names.size() < 3) features_.reset();
    if (!features_ && options_.model_has_tags == true) {
      refuse("the model reads feature tags; say which column of {} has them with --features-column",
             file_);
    }
  }

  Column by_language(const std::string& tag, std::string_view flag, bool is_needed) const {
    if (tag.empty()) return std::nullopt;
    std::vector<size_t> columns = columns_named(table_.names, tag);
    for (size_t i = 0; i < known_.size() && columns.empty(); ++i) {
      if (known_[i] && known_[i]->role != ColumnRole::aside &&
          known_[i]->language == primary_language(folded_name(tag))) {
        columns.push_back(i);
      }
    }
    std::erase_if(columns, [&](size_t column) { return !is_free(column); });
    if (columns.size() == 1) return columns.front();
    if (is_tmx() && is_needed) {
      refuse("{} has {} language \"{}\"; give {} one of {}", file_,
             columns.empty() ? "no" : "more than one", tag, flag, excerpts(table_.names));
    }
    return std::nullopt;
  }

  // Only together, since a lone "source" may say where a pair was found.
  void follow_roles() {
    const Column source = source_ ? source_ : by_role(ColumnRole::source);
    Column target = target_;
    for (const ColumnRole role : {ColumnRole::target, ColumnRole::reference, ColumnRole::output}) {
      if (!target) target = by_role(role);
    }
    if (!source || !target) return;
    source_ = source;
    target_ = target;
  }

  void check_languages_are_clear() const {
    // The first column is the file's own source language, and so a fair default.
    if (table_.width > 2 && needs_target() && !(target_ && (source_ || is_free(0)))) {
      refuse("{} has the languages {}; choose two with --source-language and --target-language",
             file_, excerpts(table_.names));
    }
  }

  bool is_aside(size_t column) const {
    if (table_.names.empty() || is_tmx()) return false;
    if (column >= known_.size() || is_blank(table_.names[column])) return true;
    return known_[column] && known_[column]->role >= ColumnRole::features;
  }

  void take_in_order() {
    const size_t needed = (source_ ? 0 : 1) + (target_ || !needs_target() ? 0 : 1);
    std::vector<size_t> free;
    for (size_t column = 0; column < table_.width; ++column) {
      if (is_free(column)) free.push_back(column);
    }
    if (free.size() < needed) {
      refuse(
          "{}: read as {}, it has {}, which is too few; check the column flags, or give two "
          "line-aligned files",
          file_, table_.dialect.name(), counted(table_.width, "column"));
    }
    // Asides serve only where nothing else is left: "id" is also Indonesian.
    std::stable_partition(free.begin(), free.end(), [&](size_t i) { return !is_aside(i); });
    free.resize(needed);
    std::ranges::sort(free);
    if (!source_) source_ = free.front();
    if (!target_ && needs_target()) target_ = free.back();
  }

  const TableLayout& table_;
  const FirstRows& rows_;
  const TableOptions& options_;
  NeededSides sides_;
  const std::string& file_;
  std::vector<std::optional<KnownName>> known_;
  Column source_, target_, features_;
};

}  // namespace

TableLayout find_layout(const Dialect& dialect, const FirstRows& rows,
                        std::vector<std::string> keys, const TableOptions& options,
                        NeededSides sides, const std::string& file) {
  TableLayout layout{.dialect = dialect, .names = std::move(keys)};
  if (!dialect.is_keyed()) {
    if (const auto header = find_header(rows, options, file)) {
      layout.names = rows[*header].cells;
      layout.first_line = layout.header_line = rows[*header].number;
    } else if (const auto first = find_end_of_title(rows);
               first && options.header != HeaderRow::no) {
      layout.first_line = rows[*first].number;
    }
  }
  // In CSV a wider row is a mistake of quoting. In the others, it only has further columns.
  layout.width = layout.names.empty() ? usual_width(rows) : layout.names.size();
  if (dialect.format != TableFormat::csv) {
    for (const RawRow& row : rows) {
      if (row.number >= layout.first_line) layout.width = std::max(layout.width, row.cells.size());
    }
  }
  return ColumnChoice(layout, rows, options, sides, file).choose();
}

}  // namespace regard
