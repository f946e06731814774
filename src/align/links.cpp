#include "align/links.h"

#include <algorithm>

#include "base/fail.h"
#include "base/text_parts.h"
#include "base/unicode.h"

namespace regard {

void sort_links(Links& links) {
  std::ranges::sort(links);
  links.erase(std::unique(links.begin(), links.end()), links.end());
}

GradedLinks parse_links(std::string_view line) {
  if (const size_t bars = line.rfind("|||"); bars != line.npos) line.remove_prefix(bars + 3);
  std::string spaced(line);
  std::ranges::replace_if(
      spaced, [](char c) { return c == ',' || c == ';'; }, ' ');
  GradedLinks links;
  for (const std::string_view word : split_words(spaced)) {
    const size_t mark = word.find_first_of("-pP?");
    const Link link{as_count(word.substr(0, mark)),
                    mark == word.npos ? -1 : as_count(word.substr(mark + 1))};
    if (link.source < 0 || link.target < 0) {
      refuse("'{}' is not a link; write a sure one as 3-4, and a possible one as 3p4 or 3?4",
             cut_at_character(word, 40));
    }
    links.all.push_back(link);
    if (word[mark] == '-') links.sure.push_back(link);
  }
  sort_links(links.sure);
  sort_links(links.all);
  return links;
}

std::string to_pharaoh(const Links& links) { return to_pharaoh(GradedLinks{links, links}); }

std::string to_pharaoh(const GradedLinks& links) {
  std::string line;
  for (const Link& link : links.all) {
    line += fmt::format("{}{}{}{}", line.empty() ? "" : " ", link.source,
                        std::ranges::binary_search(links.sure, link) ? '-' : 'p', link.target);
  }
  return line;
}

}  // namespace regard
