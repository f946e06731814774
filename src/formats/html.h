#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/text_map.h"
#include "formats/patchwork.h"
#include "formats/tags.h"

namespace regard {

// Adds HTML's tags to a paragraph's pieces. It follows which elements are open, but builds no tree:
// a parser that does moves and repairs tags, and then could not give the page back as it was.
class HtmlTags {
 public:
  HtmlTags(Patchwork& file, std::vector<Piece>& pieces) : file_(file), pieces_(pieces) {}

  void add(const Tag& tag);
  // Whether it is inside an element that is not translated, and takes no text.
  bool is_keeping() const { return !open_.empty() && open_.back().is_kept; }
  // The same, unless that element may end with its paragraph.
  bool awaits_closing_tag() const;
  // At the end of the text, which is `end`.
  void finish(const char* end);

 private:
  struct Element {
    std::string name;
    bool is_kept = false;
    const char* start = nullptr;
  };

  void translate_attributes(const Tag& tag);
  void close_implied(const Tag& tag);
  void close_top();
  void end_kept(const char* end, Piece::Kind kind);
  void settle_element(const Tag& closing, const char* start);

  Patchwork& file_;
  std::vector<Piece>& pieces_;
  std::vector<Element> open_;
  TextMap<int> counts_;  // of the open elements, by name
  const char* kept_from_ = nullptr;
  bool kept_has_block_ = false;
};

}  // namespace regard
