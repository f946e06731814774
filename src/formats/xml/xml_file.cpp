#include "formats/xml/xml_file.h"

#include <algorithm>

#include "base/fail.h"
#include "base/text_parts.h"
#include "base/wording.h"
#include "formats/tags.h"

namespace regard {
namespace {

// pugixml passes these over, and they could not be written back as they mean.
void check_references(Patchwork& file, std::string_view raw) {
  constexpr size_t kLongestReference = 12;
  for (size_t at = 0; (at = raw.find('&', at)) != raw.npos; ++at) {
    const std::string_view start = raw.substr(at, kLongestReference),
                           reference = start.substr(0, start.find(';') + 1);
    if (reference.starts_with("&#") || is_listed(" &amp; &lt; &gt; &quot; &apos; ", reference))
      continue;
    file.reach(raw.substr(at));
    refuse("{} is no entity of XML's; write the character itself, and a plain & as &amp;",
           excerpt(reference.empty() ? start : reference));
  }
}

struct XmlCheck final : pugi::xml_tree_walker {
  explicit XmlCheck(std::function<void(pugi::xml_node, size_t)> check) : check_(std::move(check)) {}
  bool for_each(pugi::xml_node& node) override {
    check_(node, depth());
    return true;
  }

 private:
  std::function<void(pugi::xml_node, size_t)> check_;
};

}  // namespace

XmlFile::XmlFile(Patchwork& file) : text_(file.text()) {
  constexpr ptrdiff_t kMostParts = 3'000'000;
  if (std::ranges::count_if(text_, [](char c) { return c == '<' || c == '='; }) > kMostParts)
    refuse("the XML has more than {} tags and attributes; split the file", kMostParts);
  // Every node is kept, so that each ends where the next begins.
  const pugi::xml_parse_result result = document_.load_buffer(
      text_.data(), text_.size(), pugi::parse_full | pugi::parse_ws_pcdata, pugi::encoding_utf8);
  if (!result) {
    file.reach(text_.substr(std::min<size_t>(result.offset, text_.size())));
    refuse("the XML is broken ({}); mend it, or export it again", result.description());
  }
  XmlCheck check([&](pugi::xml_node node, size_t depth) {
    file.reach(text_.substr(start_of(node)));
    if (depth > kDeepestNesting)
      refuse("the XML is nested more than {} deep; simplify it", kDeepestNesting);
    if (node.type() == pugi::node_doctype &&
        std::string_view(node.value()).find("<!ENTITY") != text_.npos)
      refuse(
          "the XML declares entities, which are never loaded; write them out, and take the "
          "declarations away");
    if (node.type() != pugi::node_pcdata) return;
    const std::string_view rest = text_.substr(start_of(node));
    check_references(file, rest.substr(0, rest.find('<')));
  });
  document_.traverse(check);
}

// pugixml knows where each node's name or value is.
size_t XmlFile::start_of(pugi::xml_node node) const {
  const size_t offset = node.offset_debug();
  return node.type() == pugi::node_pcdata ? offset : text_.rfind('<', offset - 1);
}

std::string_view XmlFile::outer(pugi::xml_node node) const {
  const size_t start = start_of(node);
  const size_t end = node.next_sibling()          ? start_of(node.next_sibling())
                     : node.parent() != document_ ? closing_tag(node.parent()).data() - text_.data()
                                                  : text_.size();
  return text_.substr(start, end - start);
}

std::string_view XmlFile::opening_tag(pugi::xml_node node) const {
  const std::string_view rest = text_.substr(start_of(node));
  return read_tag(rest).value_or(Tag{rest.substr(0, 1)}).raw;
}

std::string_view XmlFile::closing_tag(pugi::xml_node node) const {
  const std::string_view whole = outer(node);
  const size_t start = whole.rfind('<');
  return whole.substr(start > 0 && whole.substr(start).starts_with("</") ? start : whole.size());
}

std::string_view XmlFile::inner(pugi::xml_node node) const {
  const char* end = closing_tag(node).data();
  return {std::min(opening_tag(node).end(), end), end};
}

std::string_view XmlFile::indentation(pugi::xml_node node) const {
  const std::string_view before = text_.substr(0, start_of(node));
  return before.substr(before.find_last_not_of(" \t\r\n") + 1);
}

std::string_view local_name(pugi::xml_node node) {
  const std::string_view name = node.name();
  return name.substr(name.find(':') + 1);
}

pugi::xml_node child_named(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([&](pugi::xml_node child) { return local_name(child) == name; });
}

}  // namespace regard
