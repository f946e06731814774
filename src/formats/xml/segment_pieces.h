#pragma once

#include <map>
#include <string>
#include <vector>

#include "formats/xml/xml_file.h"

// The content of a source or a target in XLIFF 1.2, XLIFF 2 or TMX.
namespace regard {

// Without its `file`, only texts have raw forms, which last as long as the XML.
std::vector<Piece> segment_pieces(pugi::xml_node segment, const XmlFile* file);

// Writes the sides of one pair as lines to learn from. A code becomes what it wraps, if a model
// protects that, and otherwise a numbered one, alike on each side.
class PairCodes {
 public:
  std::string line_of(pugi::xml_node segment);
  // That have been met.
  size_t count() const { return count_; }

 private:
  std::map<std::pair<std::string, int>, int> numbers_;  // by name, and which of that name
  size_t count_ = 0;
};

}  // namespace regard
