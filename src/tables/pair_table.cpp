#include "tables/pair_table.h"

#include "base/fail.h"
#include "tables/pairs.h"

namespace regard {

Messages read_pair_table(const std::string& path, const PairTableOptions& options,
                         const std::function<void(std::string_view, std::string_view)>& visit) {
  TableOptions table{.source_language = options.source_language,
                     .target_language = options.target_language,
                     .model_has_tags = options.has_tags};
  table.text.encoding = options.encoding;
  const std::unique_ptr<PairReader> reader = open_pairs({path}, table, ReadMode::whole);
  bool has_pairs = false;
  for (TextPair pair; reader->next(pair);) {
    if (pair.kind != RowKind::data) continue;
    has_pairs = true;
    try {
      visit(pair.source, pair.target);
    } catch (const InputError& error) {
      refuse("{}: {}", reader->where(), error.what());
    }
  }
  if (!has_pairs) return {{}, {reader->why_empty() + ", so it changes nothing"}};
  // Those flags are for a command's input.
  constexpr std::string_view kFlags = "--source-column and --target-column choose the columns";
  std::vector<std::string> warnings = reader->warnings();
  for (std::string& warning : warnings) {
    if (const size_t at = warning.find(kFlags); at != warning.npos)
      warning.replace(at, kFlags.size(), "to choose others, head them \"source\" and \"target\"");
  }
  return {{reader->note()}, std::move(warnings)};
}

}  // namespace regard
