#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "faithful/stand_ins.h"

namespace regard {

// What a span looks like, which is finer than what a network is told of it.
enum class SpanShape {
  own,    // by a user's pattern
  frame,  // of plural forms, as in ICU's and Fluent's messages
  tag,
  address,  // or a path
  line_break,
  placeholder,
  entity,
  emoji,
  identifier,  // such as MD5 or user_name
  number,
  other,  // not found by a pattern
  quotation_mark,
};

// A part of a text that must come through.
struct Span {
  std::string_view text;
  SpanKind kind = SpanKind::code;
  SpanShape shape = SpanShape::other;

  // No sentence runs across it.
  bool is_block() const;
  // Such as %s, which takes its value by its place among the others.
  bool is_positional() const;
  // Of a tag, in lower case. A bracket or the like may count as one.
  std::string element() const;
};

// For each span that is a tag, the index of the one that closes or opens it, and otherwise -1.
// Elements that are paired nest properly.
std::vector<int> pair_tags(std::span<const Span> spans);

// Threads may share one.
class SpanFinder {
 public:
  // `own` are regular expressions in ICU's syntax, and beat the usual ones. Refuses a wrong one.
  explicit SpanFinder(std::span<const std::string> own = {});

  // In order, and none overlaps another.
  std::vector<Span> find(std::string_view text) const;

 private:
  class Pattern;
  std::vector<std::shared_ptr<const Pattern>> own_;
};

// Whether `part` overlaps one of the `spans`, which are in order and in its text.
bool is_in_span(std::string_view part, std::span<const Span> spans);

// Adds to `spans` those of `more` that overlap none of them. Both are in order, and in one text.
void add_where_free(std::vector<Span>& spans, std::span<const Span> more);

}  // namespace regard
