#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "documents/document.h"

namespace regard::serve {

// A request's text as the sentences to translate, and the way back to its layout.
class Outline {
 public:
  // A sentence a line, as `regard translate` reads a file.
  static Outline by_lines(std::string_view text);
  // As `regard translate --document` reads one.
  static Outline by_sentences(std::string_view text, const std::string& language);

  const std::vector<std::string>& sentences() const { return sentences_; }
  // The text with these in the place of its sentences.
  std::string reassemble(std::span<const std::string> others) const;

 private:
  struct Line {
    Passage frame;  // its margin, without its sentences
    size_t sentences = 0;
    std::string end;
  };

  std::vector<std::string> sentences_;
  std::vector<Line> lines_;
};

}  // namespace regard::serve
