#pragma once

#include <pugixml.hpp>
#include <string_view>

#include "formats/patchwork.h"

namespace regard {

// A file's XML, with the raw text of each node.
class XmlFile {
 public:
  // Refuses XML that is broken, very deep, or declares entities.
  explicit XmlFile(Patchwork& file);

  pugi::xml_node root() const { return document_.document_element(); }

  std::string_view outer(pugi::xml_node node) const;
  // Of an element. For <a/> the first is all of it, and the others are empty.
  std::string_view opening_tag(pugi::xml_node node) const;
  std::string_view inner(pugi::xml_node node) const;
  std::string_view closing_tag(pugi::xml_node node) const;
  // The white space before it, for a new element after it to have the same.
  std::string_view indentation(pugi::xml_node node) const;

 private:
  size_t start_of(pugi::xml_node node) const;

  std::string_view text_;
  pugi::xml_document document_;
};

// Without its prefix.
std::string_view local_name(pugi::xml_node node);
pugi::xml_node child_named(pugi::xml_node parent, std::string_view name);

}  // namespace regard
