#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The tags and references of HTML, which XML, Markdown and subtitles have too.
namespace regard {

struct Tag {
  struct Attribute {
    std::string name;        // in lower case
    std::string_view value;  // raw, without its quotes
    bool is_quoted = false;
  };

  // Null if it has none of this name.
  const Attribute* find(std::string_view attribute) const;
  std::string_view value_of(std::string_view attribute) const;

  std::string_view raw;
  std::string name;  // in lower case
  bool is_closing = false, closes_itself = false;
  std::vector<Attribute> attributes;
};

// Of the {{ value }}, {% statement %}, <% code %> or <?php code ?> that `text` starts with, or 0.
size_t size_of_template_code(std::string_view text);
// That size, or else 1. A closing tag inside shows that its marks are only text.
size_t step_over_code(std::string_view text);

bool starts_like_tag(std::string_view text);
// The tag that `text` starts with, as the HTML standard's tokeniser reads it. Nothing if it has no
// end.
// In a template, code may hold the quotes that are around it.
std::optional<Tag> read_tag(std::string_view text, bool may_be_template = false);

// An opening tag with this attribute, in the place of any that it had.
std::string with_attribute(std::string_view tag, std::string_view name, std::string_view value);

// With characters for HTML's named and numbered references.
std::string decode_references(std::string_view raw);

// Both drop the control characters that XML cannot hold.
std::string escape_text(std::string_view text);
std::string escape_attribute(std::string_view text);

}  // namespace regard
