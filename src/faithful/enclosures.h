#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "faithful/spans.h"

// Quotation marks and stars of emphasis enclose words as tags do, and are safest as such.
namespace regard {

// The double quotation marks outside the `spans`, which open and close in turn. A guillemet has the
// space on its inside.
std::vector<std::string_view> find_quotation_marks(std::string_view text,
                                                   std::span<const Span> spans);

// As tags: ** and ~~, and if `with_quotations` those marks too. Of each, only an even number
// counts.
std::vector<Span> find_enclosures(std::string_view text, std::span<const Span> spans,
                                  bool with_quotations);

}  // namespace regard
