#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "base/fail.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "tables/names.h"
#include "tables/rows/word_rows.h"
#include "tables/sniff/cells.h"
#include "tables/sniff/column_names.h"
#include "tables/sniff/header.h"
#include "tables/sniff/sniff.h"
#include "tables/sniff/word_formats.h"

namespace regard {
namespace {

// How likely a column is to be a side of the pairs, likeliest first.
enum class Rank { language, language_code, text, one_value, codes, aside, aside_of_codes, empty };

struct Column {
  std::string name;
  KnownName known;
  Rank rank = Rank::text;
};

Rank rank_of(const Column& column, Content content, bool has_header) {
  if (content == Content::empty) return is_blank(column.name) ? Rank::empty : Rank::one_value;
  if (column.known.role >= ColumnRole::features || (has_header && is_blank(column.name))) {
    return content == Content::codes ? Rank::aside_of_codes : Rank::aside;
  }
  if (!column.known.language.empty() && !column.known.is_bare_code) return Rank::language;
  if (content == Content::codes) return Rank::codes;
  if (!column.known.language.empty()) return Rank::language_code;
  return content == Content::text ? Rank::text : Rank::one_value;
}

std::vector<Column> describe_columns(const TableLayout& table, const FirstRows& rows,
                                     bool may_have_tags) {
  std::vector<Column> columns(table.width);
  for (size_t i = 0; i < table.width; ++i) {
    Column& column = columns[i];
    if (i < table.names.size()) column.name = table.names[i];
    column.known = known_name(column.name).value_or(KnownName());
    if (table.dialect.format == TableFormat::tmx) column.known = {.language = column.name};
    const auto cells = cells_in(rows, i, table.first_line, table.names);
    if (may_have_tags && table.names.empty() && are_feature_tags(cells))
      column.known.role = ColumnRole::features;
    column.rank = rank_of(column, content_of(cells), !table.names.empty());
    if (table.dialect.format == TableFormat::tmx) column.rank = Rank::language;
  }
  // Text under "id" or "no" is Indonesian or Norwegian, if it stands beside another language.
  const auto parent = [](const Column& of) { return of.name.substr(0, of.name.rfind('.') + 1); };
  std::set<std::string> beside_languages;
  for (const Column& column : columns) {
    if (column.rank < Rank::text) beside_languages.insert(parent(column));
  }
  for (Column& column : columns) {
    if (column.known.role != ColumnRole::aside || column.known.language.empty()) continue;
    const bool is_language = column.rank == Rank::aside &&
                             (column.known.language == "id" || column.known.language == "no") &&
                             beside_languages.contains(parent(column));
    if (is_language) column.rank = Rank::text;
    if (!is_language) column.known.language.clear();
  }
  return columns;
}

// Gives the source, the target and the features their columns: by flag, by language, by an earlier
// table's names, by what the header calls them, and at last by rank and order.
class ColumnChoice {
 public:
  ColumnChoice(TableLayout& table, const FirstRows& rows, const TableOptions& options,
               NeededSides sides, const std::string& file)
      : table_(table),
        rows_(rows),
        options_(options),
        needs_target_(sides == NeededSides::both),
        file_(file),
        columns_(describe_columns(
            table, rows,
            options.features_column != "none" && table.width > (needs_target_ ? 2 : 1))) {}

  void choose() {
    source_ = by_flag(options_.source_column);
    table_.prefix = by_flag(options_.prefix_column);
    if (options_.names_features()) features_ = by_flag(options_.features_column);
    if (needs_target_ || has_column(options_.target_column))
      target_ = by_flag(options_.target_column);
    find_features();
    if (!source_) source_ = by_language(options_.source_language, "--source-language");
    if (!target_) target_ = by_language(options_.target_language, "--target-language");
    if (!source_) source_ = by_earlier_name(options_.earlier.source);
    if (!target_) target_ = by_earlier_name(options_.earlier.target);
    follow_roles();
    if (is_tmx()) check_languages_are_clear();
    take_by_rank();
    table_.source = *source_;
    table_.target = needs_target_ ? target_ : std::nullopt;
    table_.features = features_;
    table_.answer = target_ ? target_ : spare_column();
    check_language("source", source_, options_.source_language, options_.earlier.source);
    check_language("target", table_.target, options_.target_language, options_.earlier.target);
  }

 private:
  using Place = std::optional<size_t>;

  bool is_tmx() const { return table_.dialect.format == TableFormat::tmx; }
  bool is_free(size_t column) const {
    return source_ != column && target_ != column && features_ != column && table_.prefix != column;
  }

  // Where only sources are read, the table need not have its targets yet.
  bool has_column(const std::string& flag) const {
    if (const auto number = column_number(flag)) return table_.width > 1 && *number <= table_.width;
    return columns_named(table_.names, flag).size() == 1;
  }

  Place by_flag(const std::string& flag) const {
    if (flag.empty()) return std::nullopt;
    const size_t number = column_number(flag) ? *column_number(flag) : 1 + named(flag);
    if (number == 0) refuse("there is no column 0; columns count from 1");
    if (number > table_.width) {
      refuse("{} has no column {}: read as {}, it has {}; check the number, or --table-format",
             file_, number, table_.dialect.name(), counted(table_.width, "column"));
    }
    if (is_free(number - 1)) return number - 1;
    refuse("{}: two flags name column {}; give each a column of its own", file_, number);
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
    const auto first = std::ranges::max_element(rows_, {}, &RawRow::filled);
    refuse("{} has no column named \"{}\": its first row holds {}; give one of those, or a number",
           file_, name, excerpts(first->cells));
  }

  Place by_role(ColumnRole role) const {
    for (size_t i = 0; i < columns_.size(); ++i) {
      if (is_free(i) && columns_[i].known.role == role) return i;
    }
    return std::nullopt;
  }

  void find_features() {
    if (features_ && options_.model_has_tags == false) {
      refuse("the model was trained without feature tags; leave out --features-column");
    }
    if (!options_.features_column.empty()) return;
    // In "sentence, tags" the tags are what is to be learnt.
    const bool has_room = !needs_target_ || table_.width > 2;
    if (options_.model_has_tags.value_or(!options_.names_columns() && has_room)) {
      features_ = by_role(ColumnRole::features);
    }
    if (!features_ && options_.model_has_tags == true) {
      refuse("the model reads feature tags; say which column of {} has them with --features-column",
             file_);
    }
  }

  LanguageFit fit_of(const Column& column, const std::string& language) const {
    if (column.rank < Rank::aside && names_language(column.name, language))
      return LanguageFit::same;
    const std::string wanted = known_name(language).value_or(KnownName()).language;
    return language_fit(column.known.language, wanted.empty() ? language : wanted);
  }

  // With a `flag` to name, a translation memory must have the language.
  Place by_language(const std::string& language, std::string_view flag = {}) const {
    if (language.empty()) return std::nullopt;
    std::vector<size_t> best;
    LanguageFit bar = LanguageFit::other_region;
    for (size_t i = 0; i < columns_.size(); ++i) {
      const LanguageFit fit = fit_of(columns_[i], language);
      if (!is_free(i) || fit < bar) continue;
      if (std::exchange(bar, fit) < fit) best.clear();
      best.push_back(i);
    }
    if (best.size() == 1) return best.front();
    if (is_tmx() && !flag.empty() && (needs_target_ || flag == "--source-language")) {
      const std::string message = fmt::format("{} has {} language \"{}\"; give {} one of {}", file_,
                                              best.empty() ? "no" : "more than one", language, flag,
                                              excerpts(table_.names));
      if (best.empty()) throw MissingLanguage(message);
      throw InputError(message);
    }
    return std::nullopt;
  }

  Place by_earlier_name(const std::string& name) const {
    if (is_blank(name)) return std::nullopt;
    const std::vector<size_t> same = columns_named(table_.names, name);
    if (same.size() == 1 && is_free(same[0]) && columns_[same[0]].rank < Rank::aside)
      return same[0];
    return by_language(known_name(name).value_or(KnownName()).language);
  }

  // Among three columns only together, since a lone "source" may say where a pair was found.
  void follow_roles() {
    const Place source = source_ ? source_ : by_role(ColumnRole::source);
    Place target = target_;
    for (const ColumnRole role : {ColumnRole::target, ColumnRole::reference, ColumnRole::output}) {
      if (!target) target = by_role(role);
    }
    if (!(source && target) && columns_.size() != 2) return;
    const bool is_by_role = !target_ && target && needs_target_;
    std::tie(source_, target_) = std::pair(source, target);
    if (const Place rival = is_by_role ? by_role(columns_[*target].known.role) : std::nullopt)
      doubt(fmt::format("{} was read, but {} might be meant", table_.describe(*target),
                        table_.describe(*rival)));
  }

  void check_languages_are_clear() {
    size_t open = 0;
    for (Column& column : columns_) {
      const auto is_form_of = [&](Place side) {
        return side && primary_language(columns_[*side].name) == primary_language(column.name);
      };
      if (is_form_of(source_) || is_form_of(target_)) column.rank = Rank::aside;
      open += column.rank == Rank::aside ? 0 : 1;
    }
    // The first column is the file's own source language, and so a fair default.
    if (needs_target_ && open > (source_ || target_ ? 1 : 2) &&
        !(target_ && (source_ || is_free(0)))) {
      refuse("{} has the languages {}; choose two with --source-language and --target-language",
             file_, excerpts(table_.names));
    }
  }

  void take_by_rank() {
    const size_t needed = (source_ ? 0 : 1) + (target_ || !needs_target_ ? 0 : 1);
    if (needed == 0) return;
    std::vector<size_t> free;
    for (size_t i = 0; i < columns_.size(); ++i) {
      if (options_.sources_are_names && columns_[i].rank < Rank::aside)
        columns_[i].rank = Rank::text;
      if (is_free(i)) free.push_back(i);
    }
    if (free.size() < needed) {
      refuse(
          "{}: read as {}, it has {}, which is too few; check the column flags, or give two "
          "line-aligned files",
          file_, table_.dialect.name(), counted(table_.width, "column"));
    }
    const auto rank = [&](size_t column) { return columns_[column].rank; };
    std::ranges::stable_sort(free, {}, rank);
    // A table that is to be translated may have its targets already.
    const bool has_spare =
        !needs_target_ && !target_ && free.size() > 1 && rank(free[1]) <= Rank::text;
    const size_t taken = needed + (has_spare ? 1 : 0);
    const Rank worst = rank(free[taken - 1]);
    if (free.size() > taken && rank(free[taken]) == worst && !is_tmx()) {
      doubt(fmt::format("{} was read, but {} might be meant", table_.describe(free[taken - 1]),
                        table_.describe(free[taken])));
    } else if (worst == Rank::aside_of_codes || (worst == Rank::codes && free.size() > taken)) {
      doubt(table_.describe(free[taken - 1]) + " was read, but looks like row numbers or codes");
    } else if (table_.names.empty() && free.size() == 2 && taken == 1 && free[1] == 0 && !target_ &&
               rank(0) == Rank::codes) {
      doubt("column 2 was read, but the numbers or codes of column 1 might be meant");
    }
    std::sort(free.begin(), free.begin() + taken);
    if (!source_) source_ = free.front();
    if (!target_ && needs_target_) target_ = free[taken - 1];
  }

  // The one column that is left, if it is text or empty.
  Place spare_column() const {
    std::vector<size_t> spare;
    for (size_t i = 0; i < columns_.size(); ++i) {
      const Rank rank = columns_[i].rank;
      if (is_free(i) && (rank <= Rank::one_value || rank == Rank::empty)) spare.push_back(i);
    }
    return spare.size() == 1 && (columns_.size() <= 3 || table_.dialect.has_words())
               ? Place(spare.front())
               : std::nullopt;
  }

  void check_language(std::string_view side, Place place, const std::string& stated,
                      const std::string& earlier) {
    const std::string wanted =
        stated.empty() ? known_name(earlier).value_or(KnownName()).language : stated;
    if (!place || wanted.empty() || columns_[*place].known.language.empty()) return;
    if (fit_of(columns_[*place], wanted) >= LanguageFit::general) return;
    doubt(fmt::format("the {} is read from {}, but its language is meant to be \"{}\"", side,
                      table_.describe(*place), wanted));
  }

  void doubt(const std::string& reason) {
    table_.doubts.push_back(fmt::format(
        "{}: {}; --source-column and --target-column choose the columns", file_, reason));
  }

  TableLayout& table_;
  const FirstRows& rows_;
  const TableOptions& options_;
  bool needs_target_;
  const std::string& file_;
  std::vector<Column> columns_;
  Place source_, target_, features_;
};

// A lemmatiser's columns, unless flags name others.
TableOptions for_conllu(TableOptions options) {
  const bool inflects =
      options.source_column == "3" || folded_name(options.source_column) == "lemma";
  if (options.source_column.empty()) options.source_column = "form";
  if (options.target_column.empty()) options.target_column = inflects ? "form" : "lemma";
  if (options.features_column.empty())
    options.features_column = options.model_has_tags.value_or(true) ? "tags" : "none";
  return options;
}

}  // namespace

TableLayout find_layout(const Dialect& dialect, const FirstRows& rows,
                        std::vector<std::string> keys, const TableOptions& options,
                        NeededSides sides, const std::string& file) {
  TableLayout layout{.dialect = dialect, .names = std::move(keys)};
  if (!dialect.is_keyed()) find_header(layout, rows, options, file);
  // MFA has numbers between a word and its phones, in any of its rows.
  const bool is_plain = dialect.format == TableFormat::tsv && layout.names.empty() &&
                        options.target_column.empty() && !options.names_features() &&
                        column_number(options.source_column).value_or(1) == 1;
  FirstRows judged = rows;
  std::erase_if(judged, [](const RawRow& row) { return row.is_comment; });
  for (RawRow& row : judged) {
    if (is_plain && has_probabilities_between(row.cells))
      row.cells.erase(row.cells.begin() + 1, row.cells.end() - 1);
  }
  // In CSV a wider row is a mistake of quoting. In the others, it only has further columns.
  layout.width = layout.names.empty() ? usual_width(judged) : layout.names.size();
  for (const RawRow& row : judged) {
    if (dialect.format == TableFormat::csv || row.number < layout.first_line) continue;
    layout.width = std::max(layout.width, row.cells.size());
  }
  const TableOptions named = dialect.format == TableFormat::conllu ? for_conllu(options) : options;
  ColumnChoice(layout, judged, named, sides, file).choose();
  layout.may_have_probabilities =
      is_plain && layout.width <= 2 && layout.source == 0 && !layout.features;
  return layout;
}

}  // namespace regard
