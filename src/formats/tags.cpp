#include "formats/tags.h"

#include <fmt/format.h>
#include <gumbo.h>

#include <algorithm>

#include "base/ascii.h"
#include "base/text_parts.h"

namespace regard {
namespace {

constexpr size_t kMostAttributes = 200;  // that are looked at

// Takes from the front of `text` as far as `end`.
std::string_view take_front(std::string_view& text, size_t end) {
  const std::string_view front = text.substr(0, end);
  text.remove_prefix(front.size());
  return front;
}

// Takes a name or a value, as far as one of `ends` that is in no template's code.
std::string_view take_word(std::string_view& text, std::string_view ends, size_t least = 0) {
  size_t at = 0;
  while (at < text.size() && (at < least || ends.find(text[at]) == ends.npos))
    at += step_over_code(text.substr(at));
  return take_front(text, at);
}

std::string escaped(std::string_view text, bool with_quotes) {
  std::string written;
  for (const std::string_view character : split_characters(text)) {
    const char c = character[0];
    const bool is_control = static_cast<unsigned char>(c) < ' ' && c != '\t' && c != '\n';
    if (is_control || character == "\uFFFE" || character == "\uFFFF") continue;
    written += c == '&'                   ? "&amp;"
               : c == '<'                 ? "&lt;"
               : c == '>'                 ? "&gt;"
               : c == '"' && with_quotes  ? "&quot;"
               : c == '\'' && with_quotes ? "&#39;"
                                          : character;
  }
  return written;
}

}  // namespace

const Tag::Attribute* Tag::find(std::string_view attribute) const {
  const auto found = std::ranges::find(attributes, attribute, &Attribute::name);
  return found != attributes.end() ? &*found : nullptr;
}

std::string_view Tag::value_of(std::string_view attribute) const {
  const Attribute* found = find(attribute);
  return found != nullptr ? found->value : std::string_view();
}

size_t size_of_template_code(std::string_view text) {
  constexpr std::string_view kMarks[][2] = {
      {"{{{", "}}}"}, {"{{", "}}"}, {"{%", "%}"}, {"<%", "%>"}, {"<?", "?>"}};
  for (const auto& [opening, closing] : kMarks) {
    if (!text.starts_with(opening)) continue;
    // One that is still open at the next is none, which also keeps the search short.
    const size_t end = text.substr(0, text.find(opening, opening.size())).find(closing, 2);
    if (end != text.npos) return end + closing.size();
  }
  return 0;
}

size_t step_over_code(std::string_view text) {
  const std::string_view code = text.substr(0, size_of_template_code(text));
  return code.empty() || code.find("</") != code.npos ? 1 : code.size();
}

bool starts_like_tag(std::string_view text) {
  if (!text.starts_with('<')) return false;
  const std::string first = ascii_lower(text.substr(text.starts_with("</") ? 2 : 1, 1));
  return first >= "a" && first <= "z";
}

std::optional<Tag> read_tag(std::string_view text, bool may_be_template) {
  constexpr std::string_view kSpace = " \t\r\n\f";
  Tag tag{.is_closing = text.starts_with("</")};
  std::string_view rest = text.substr(tag.is_closing ? 2 : 1);
  tag.name = ascii_lower(take_word(rest, " \t\r\n\f/>"));
  while (true) {
    tag.closes_itself = take_front(rest, rest.find_first_not_of(" \t\r\n\f/")).ends_with('/');
    if (rest.empty()) return std::nullopt;
    if (rest[0] == '>') break;
    Tag::Attribute attribute{ascii_lower(take_word(rest, " \t\r\n\f/>=", 1))};
    take_front(rest, rest.find_first_not_of(kSpace));
    attribute.value = rest.substr(0, 0);
    if (rest.starts_with('=')) {
      take_front(rest, rest.find_first_not_of(kSpace, 1));
      attribute.is_quoted = rest.starts_with('"') || rest.starts_with('\'');
      const std::string_view quote = take_front(rest, attribute.is_quoted ? 1 : 0);
      attribute.value = attribute.is_quoted && !may_be_template
                            ? take_front(rest, rest.find(quote))
                            : take_word(rest, attribute.is_quoted ? quote : " \t\r\n\f>");
      take_front(rest, quote.size());
    }
    if (tag.attributes.size() < kMostAttributes) tag.attributes.push_back(std::move(attribute));
  }
  tag.name.erase(std::min(tag.name.find_first_of("{<"), tag.name.size()));
  tag.raw = spanning(text, rest.substr(0, 1));
  return tag;
}

std::string with_attribute(std::string_view tag, std::string_view name, std::string_view value) {
  std::string changed(tag);
  const Tag read = read_tag(tag).value_or(Tag());
  if (const Tag::Attribute* old = read.find(ascii_lower(name)))
    return changed.replace(old->value.data() - tag.data(), old->value.size(),
                           escape_attribute(value));
  return changed.insert(tag.find_last_not_of(" \t\r\n/>") + 1,
                        fmt::format(" {}=\"{}\"", name, escape_attribute(value)));
}

// Gumbo has the standard's table and its rules for references with no semicolon. It is given no
// markup, since some of that stops it with a failed assertion, and a tree would move tags.
std::string decode_references(std::string_view raw) {
  if (raw.find('&') == raw.npos) return std::string(raw);
  std::string page = "<body>x";
  for (const char c : raw) page += c == '<' ? std::string_view("&lt;") : std::string_view(&c, 1);
  GumboOptions options = kGumboDefaultOptions;
  options.max_errors = 0;
  GumboOutput* output = gumbo_parse_with_options(&options, page.data(), page.size());
  const auto last_child = [](const GumboNode* node) {
    const GumboVector& children = node->v.element.children;
    return static_cast<const GumboNode*>(children.data[children.length - 1]);
  };
  const std::string text = last_child(last_child(output->root))->v.text.text + 1;
  gumbo_destroy_output(&options, output);
  return to_valid_utf8(text);
}

std::string escape_text(std::string_view text) { return escaped(text, false); }
std::string escape_attribute(std::string_view text) { return escaped(text, true); }

}  // namespace regard
