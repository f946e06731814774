#include "tables/pair_table.h"

#include <algorithm>
#include <utility>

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
  // A word's pronunciations, which go likeliest first.
  std::vector<TextPair> variants;
  std::string place;
  const auto visit_variants = [&] {
    std::ranges::stable_sort(variants, std::greater(), &TextPair::probability);
    try {
      for (const TextPair& pair : std::exchange(variants, {})) visit(pair.source, pair.target);
    } catch (const InputError& error) {
      refuse("{}: {}", place, error.what());
    }
  };
  for (TextPair pair; reader->next(pair);) {
    if (pair.kind != RowKind::data) continue;
    has_pairs = true;
    if (!variants.empty() && variants.back().source != pair.source) visit_variants();
    place = reader->where();
    variants.push_back(pair);
  }
  visit_variants();
  if (!has_pairs) return {{}, {reader->why_empty() + ", so it changes nothing"}};
  return without_advice_of_flags({{reader->note()}, reader->warnings()});
}

}  // namespace regard
