#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "formats/xml/xml_file.h"

// The content of a source or a target in XLIFF 1.2, XLIFF 2 or TMX.
namespace regard {

// The texts in the sources of a unit of XLIFF 2 that lie between <sm translate="no"/> and its
// <em/>, which may be in another element or segment.
using KeptTexts = std::set<pugi::xml_node>;
KeptTexts kept_texts_of(pugi::xml_node unit);

// Without its `file`, only texts have raw forms, which last as long as the XML.
std::vector<Piece> segment_pieces(pugi::xml_node segment, const XmlFile* file,
                                  const KeptTexts& kept_texts = {});

// Writes the sides of one pair as lines to learn from. A code becomes what it wraps, if a model
// protects that, and otherwise a numbered one, alike on each side.
class PairCodes {
 public:
  std::string line_of(pugi::xml_node segment);
  // That have been met.
  size_t count() const { return count_; }

 private:
  std::map<std::pair<std::string, int>, int> numbers_;  // by name, and which of that name
  std::map<std::string, std::string> kept_;             // what is not to be translated, by its code
  size_t count_ = 0;
};

}  // namespace regard
