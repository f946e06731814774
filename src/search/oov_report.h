#pragma once

#include <string>
#include <vector>

#include "model_file/model_file.h"

namespace regard {

// What a line has that its model's training did not prepare it for.
struct OovReport {
  std::vector<std::string> unseen;  // as in SourceTokens
  bool lacks_tags = false;

  bool empty() const { return unseen.empty() && !lacks_tags; }
  // Empty if there is nothing to warn of.
  std::string warning() const;
};

OovReport oov_report_of(const SourceTokens& line, const ModelFile& model);

}  // namespace regard
