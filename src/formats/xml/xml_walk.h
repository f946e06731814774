#pragma once

#include <pugixml.hpp>

namespace regard {

// Visits what is inside `root` in order, and without recursion. `visit` says whether to enter a
// node.
template <class Visit>
void walk_xml(const pugi::xml_node& root, Visit visit) {
  for (pugi::xml_node node = root.first_child(); node;) {
    if (visit(node) && node.first_child()) {
      node = node.first_child();
      continue;
    }
    while (!node.next_sibling() && node.parent() != root) node = node.parent();
    node = node.next_sibling();
  }
}

}  // namespace regard
