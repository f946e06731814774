#include "base/fail.h"
#include "base/unicode.h"
#include "io/line_reader.h"
#include "tables/pair_table.h"

namespace regard {

Messages read_pair_table(const std::string& path, const PairTableOptions& options,
                         const std::function<void(std::string_view, std::string_view)>& visit) {
  LineReader lines(path, {.encoding = options.encoding});
  for (std::string line; lines.next(line);) {
    if (is_blank(line)) continue;
    const size_t tab = line.find('\t');
    if (tab == line.npos) {
      refuse("{}, line {}: there is no tab; this library reads only a source, a tab and a target",
             path, lines.line_number());
    }
    const std::string_view rest = std::string_view(line).substr(tab + 1);
    const std::string_view target = rest.substr(0, rest.find('\t'));
    visit(line.substr(0, tab).append(options.has_tags ? rest.substr(target.size()) : ""), target);
  }
  return {};
}

}  // namespace regard
