#pragma once

#include <functional>
#include <string>

#include "formats/xml/segment_pieces.h"
#include "formats/xml/xml_file.h"

namespace regard {

// A <trans-unit> of XLIFF 1.2, or a <segment> of XLIFF 2.
struct XliffUnit {
  pugi::xml_node node, source, target;  // there may be no target
  pugi::xml_node languages;             // the element that names them
  bool is_version_2 = false;
  const KeptTexts* kept_texts = nullptr;  // while it is visited

  std::string source_language() const;
  std::string target_language() const;
  // It has no target, or only a copy of its source that stands in for one.
  bool is_untranslated() const;
  bool needs_review() const;
};

// Those that are meant to be translated. Refuses other XML.
void visit_xliff_units(Patchwork& file, const XmlFile& xml,
                       const std::function<void(const XliffUnit&)>& visit);

}  // namespace regard
