#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// The finished translations of a localiser's catalogue: PO, MO or XLIFF.
namespace regard {

struct CatalogPairs {
  struct Pair {
    std::string source, target;
    int64_t entry = 0;  // from 1
  };

  std::string_view format;
  std::string source_language, target_language;  // each may be empty
  std::vector<Pair> pairs;
  size_t untranslated = 0, unreviewed = 0;  // entries, which are left out
};

bool is_named_like_catalog(std::string_view path);

// `encoding` is empty unless the user gave one. Refuses a damaged file, by its name and line.
CatalogPairs read_catalog_pairs(std::string_view bytes, const std::string& path,
                                const std::string& encoding);

}  // namespace regard
