#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tables/pairs.h"

namespace regard {

// Whether each is a PO, MO or XLIFF file, or a folder.
bool are_catalogs(const std::vector<std::string>& paths);

// Of a folder, it takes the catalogues and TMX files in one target language, at any depth.
std::unique_ptr<PairReader> open_catalogs(const std::vector<std::string>& paths,
                                          const TableOptions& options);

}  // namespace regard
