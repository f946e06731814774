#pragma once

#include <compare>
#include <string>
#include <string_view>
#include <vector>

// Word alignments, and their Pharaoh format: "0-0 1-2 2-1".
namespace regard {

// Positions count from 0.
struct Link {
  int source = 0;
  int target = 0;

  friend auto operator<=>(const Link&, const Link&) = default;
};

// In rising order, each once.
using Links = std::vector<Link>;

void sort_links(Links& links);
std::string to_pharaoh(const Links& links);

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
