#pragma once

#include <string>
#include <vector>

#include "models/model.h"

namespace regard {

// What a line has that its model's training did not prepare it for.
struct Novelty {
  std::vector<std::string> unseen;  // as in Source
  bool lacks_tags = false;

  bool empty() const { return unseen.empty() && !lacks_tags; }
  // Empty if there is nothing to warn of.
  std::string warning() const;
};

Novelty novelty_of(const Source& line, const ModelData& model);

}  // namespace regard
