#pragma once

#include <span>
#include <string>
#include <string_view>

#include "formats/passage.h"

namespace regard {

// Keeps a model's text from being read as markup. Signs that the source has plainly are left so,
// since they may mean something to an extension.
class MarkdownEscape {
 public:
  explicit MarkdownEscape(std::span<const Piece> pieces);

  std::string operator()(std::string_view text) const;

 private:
  std::string signs_ = "\\`*_[]<&|~";
  bool starts_marked_ = false;
};

}  // namespace regard
