#include "formats/markdown_extensions.h"

#include <algorithm>

#include "base/text_parts.h"

namespace regard {
namespace {

bool is_table_rule(std::string_view line) {
  return line.find_first_not_of("|:-> \t\r") == line.npos && line.find('|') != line.npos &&
         line.find('-') != line.npos;
}

bool opens_box(std::string_view line) {
  return line.starts_with("!!! ") || line.starts_with("???") || line.starts_with("=== \"");
}

}  // namespace

size_t size_of_front_matter(std::string_view text) {
  const std::string_view fence = trimmed(text.substr(0, text.find('\n')));
  if (fence != "---" && fence != "+++") return 0;
  for (size_t start = text.find('\n'), end = 0; start != text.npos; start = end) {
    end = text.find('\n', start + 1);
    const std::string_view line = trimmed(text.substr(start, end - start));
    if (line == fence || line == "...") return std::min(end, text.size());
  }
  return 0;
}

bool is_directive(std::string_view line) {
  const bool is_script = line.starts_with("import ") && line.find(" from ") != line.npos &&
                         line.find_last_of("';\"") + 1 == line.size();
  return line.starts_with(":::") || opens_box(line) || is_script ||
         (line.starts_with("[!") && line.ends_with(']'));
}

MarkdownExtensions::MarkdownExtensions(std::string_view text) : text_(text), shadow_(text) {
  std::string_view previous;
  bool is_table = false, is_under_box = false, is_in_code = false;
  for (std::string_view line; !text.empty(); previous = line) {
    line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    const size_t margin = line.find_first_not_of("> \t\r");
    is_table = is_table && margin != line.npos;
    if (margin == line.npos) continue;
    if (!is_table && is_table_rule(line) && previous.find('|') != line.npos) {
      tables_.push_back(previous);
      is_table = true;
    }
    if (is_table) tables_.back() = spanning(tables_.back(), line);
    hide_currency(line);

    const bool is_footnote = line.starts_with("[^") && line.find("]:") != line.npos;
    if (is_footnote) shadow_of(line[0]) = '(';
    // As a quotation, it is read as text. A blank line would end any code in that.
    const bool is_fence =
        line.substr(margin).starts_with("```") || line.substr(margin).starts_with("~~~");
    const bool is_inside = is_under_box && line.starts_with("    ");
    is_in_code = is_inside && is_in_code != is_fence;
    is_under_box = is_footnote || opens_box(line) || is_inside;
    if (is_under_box && margin >= 4 && !is_fence && !is_in_code) shadow_of(line[0]) = '>';
  }
}

// By Pandoc's rule: no space is inside a pair, and no digit follows it.
void MarkdownExtensions::hide_currency(std::string_view line) {
  for (size_t at = 0; (at = line.find('$', at)) != line.npos; ++at) {
    const size_t end = line.find('$', at + 1);
    const bool is_pair =
        end != line.npos && (end == at + 1 || (line[at + 1] != ' ' && line[end - 1] != ' ' &&
                                               as_count(line.substr(end + 1, 1)) < 0));
    if (is_pair) {
      at = end;
    } else {
      shadow_of(line[at]) = '%';
    }
  }
}

bool MarkdownExtensions::is_in_table(const char* place) const {
  const auto next = std::ranges::upper_bound(
      tables_, place, {}, [](std::string_view table) { return table.data() + table.size(); });
  return next != tables_.end() && next->data() <= place;
}

}  // namespace regard
