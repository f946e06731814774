#pragma once

#include <string>
#include <string_view>

#include "regard/results.h"

// Word alignments, and their Pharaoh format: "0-0 1-2 2-1".
namespace regard {

void sort_links(Links& links);

// A person's alignment has links that are sure, and others that are only possible.
struct GradedLinks {
  Links sure;
  Links all;
};

// "i-j" is sure, and "ipj" or "i?j" possible. Anything up to a last "|||" is passed over, so a line
// of `translate --alignments` will do. Refuses other text.
GradedLinks parse_links(std::string_view line);
std::string to_pharaoh(const GradedLinks& links);

}  // namespace regard
