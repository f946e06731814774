#include "tables/table_tally.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/wording.h"

namespace regard {
namespace {

std::string describe_columns(const TableLayout& layout) {
  std::vector<std::string> parts;
  const auto add = [&](std::string_view role, std::optional<size_t> column) {
    if (column) parts.push_back(fmt::format("{} {}", role, layout.describe(*column)));
  };
  add("source", layout.source);
  add("target", layout.target);
  add("features", layout.features);
  if (layout.width > parts.size()) {
    parts.push_back(counted(layout.width - parts.size(), "other column") + " ignored");
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string describe_format(const TableLayout& layout) {
  std::string format = layout.dialect.name();
  if (layout.dialect.is_keyed()) return format;
  if (layout.header_line > 0)
    return fmt::format("{}, header on {}", format, layout.dialect.place(layout.header_line));
  return format +
         (layout.might_have_header ? ", no header (--header yes if it has one)" : ", no header");
}

}  // namespace

bool is_padded(const TextPair& pair) {
  const auto has_space = [](std::string_view side) {
    return side.starts_with(' ') || side.ends_with(' ');
  };
  return has_space(pair.source) || has_space(pair.target);
}

std::string describe_padding(size_t pairs) {
  return "spaces at the start or end of a text were kept in " + counted(pairs, "row");
}

std::string TableTally::describe(const std::string& file, const TableLayout& layout,
                                 const std::vector<std::string>& remarks) const {
  std::string content = counted(data, layout.target ? "pair" : "row");
  if (data > 0) content += ", the first " + excerpt(first.source);
  if (data > 0 && layout.target) content += " -> " + excerpt(first.target);
  std::vector<std::string> parts{content};
  if (layout.width > 0) {
    parts = {describe_format(layout), describe_columns(layout), content};
  }

  std::vector<std::string> skipped;
  if (comments > 0) skipped.push_back(counted(comments, "comment line"));
  if (titles > 0) skipped.push_back(counted(titles, "title row"));
  if (blank > 0) skipped.push_back(counted(blank, "blank row"));
  if (repeated_headers > 0) skipped.push_back(counted(repeated_headers, "repeated header"));
  if (incomplete_units > 0) {
    skipped.push_back(counted(incomplete_units, "unit") + " lacking a language");
  }
  if (!skipped.empty()) parts.push_back(fmt::format("skipped {}", fmt::join(skipped, ", ")));
  if (joined_cells > 0) {
    parts.push_back("line breaks became spaces in " + counted(joined_cells, "cell"));
  }
  if (other_answers > 0) parts.push_back("cells hold " + counted(other_answers, "further answer"));
  if (with_probabilities > 0)
    parts.push_back("the numbers before the target were passed over in " +
                    counted(with_probabilities, "row"));
  if (padded > 0) parts.push_back(describe_padding(padded));
  parts.insert(parts.end(), remarks.begin(), remarks.end());
  return fmt::format("{}: {}", file, fmt::join(parts, "; "));
}

}  // namespace regard
