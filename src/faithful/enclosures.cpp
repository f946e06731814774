#include "faithful/enclosures.h"

#include <algorithm>

#include "base/text_parts.h"

namespace regard {
namespace {

void add_in_turn(std::vector<Span>& all, std::span<const std::string_view> marks, SpanShape shape) {
  std::vector<Span> more;
  for (size_t i = 0; marks.size() % 2 == 0 && i < marks.size(); ++i)
    more.push_back({marks[i], i % 2 == 0 ? SpanKind::opening_tag : SpanKind::closing_tag, shape});
  add_where_free(all, more);
}

}  // namespace

std::vector<std::string_view> find_quotation_marks(std::string_view text,
                                                   std::span<const Span> spans) {
  std::vector<std::string_view> marks;
  const std::vector<Atom> atoms = split_atoms(text);
  for (size_t i = 0; i < atoms.size(); ++i) {
    std::string_view mark = atoms[i].text;
    if (!atoms[i].is_mark() || is_in_span(mark, spans)) continue;
    if (with_plain_marks(mark) != "\"" && mark != "「" && mark != "」") continue;
    const bool opens = marks.size() % 2 == 0;
    if (opens && mark == "«" && i + 1 < atoms.size())
      mark = {mark.begin(), atoms[i + 1].text.begin()};
    if (!opens && mark == "»")
      mark = {std::max(atoms[i - 1].text.end(), marks.back().end()), mark.end()};
    marks.push_back(mark);
  }
  return marks;
}

std::vector<Span> find_enclosures(std::string_view text, std::span<const Span> spans,
                                  bool with_quotations) {
  std::vector<Span> all;
  if (with_quotations)
    add_in_turn(all, find_quotation_marks(text, spans), SpanShape::quotation_mark);
  for (const std::string_view stars : {"**", "~~"}) {
    std::vector<std::string_view> marks;
    for (size_t at = 0; (at = text.find(stars, at)) != text.npos;) {
      const size_t end = std::min(text.find_first_not_of(stars[0], at), text.size());
      if (end - at == stars.size() && !is_in_span(text.substr(at, end - at), spans))
        marks.push_back(text.substr(at, end - at));
      at = end;
    }
    add_in_turn(all, marks, SpanShape::tag);
  }
  return all;
}

}  // namespace regard
