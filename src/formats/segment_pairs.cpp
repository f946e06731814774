#include <algorithm>
#include <map>

#include "faithful/spans.h"
#include "formats/formats.h"
#include "formats/passage.h"

namespace regard {
namespace {

// What a format has codes for.
enum class Coded { nothing, tags, tags_and_placeholders };

Passage passage_of(std::string_view line, Coded coded, Passage::Use use) {
  std::vector<Piece> pieces;
  std::string_view rest = line;
  for (const Span& span : SpanFinder().find(line)) {
    const bool has_code =
        (span.shape == SpanShape::tag && coded != Coded::nothing) ||
        (span.shape == SpanShape::placeholder && coded == Coded::tags_and_placeholders);
    if (!has_code) continue;
    add_text(pieces, {rest.begin(), span.text.begin()}, Spacing::kept);
    const Piece::Kind kind = span.kind == SpanKind::opening_tag   ? Piece::Kind::opening
                             : span.kind == SpanKind::closing_tag ? Piece::Kind::closing
                                                                  : Piece::Kind::word;
    add_piece(pieces, {.kind = kind, .raw = span.text, .name = span.element()});
    rest = {span.text.end(), rest.end()};
  }
  add_text(pieces, rest, Spacing::kept);
  return Passage(std::move(pieces), use);
}

// The target's segment, with the numbers that the same codes have in the source's.
std::string renumbered(const Passage& source, const Passage& target, size_t segment) {
  std::multimap<std::string_view, int> unused;
  for (const auto& found : find_codes(source.segments()[segment])) {
    if (found.first.kind != InlineCode::Kind::closing)
      unused.emplace(source.piece_of(segment, found.first).raw, found.first.number);
  }
  std::map<int, int> numbers;
  std::string written;
  std::string_view rest = target.segments()[segment];
  for (const auto& [code, found] : find_codes(rest)) {
    const std::string_view raw = target.piece_of(segment, code).raw;
    if (const auto same = unused.lower_bound(raw); same != unused.end() && same->first == raw) {
      numbers[code.number] = same->second;
      unused.erase(same);
    }
    written.append(rest.begin(), found.begin());
    if (numbers.contains(code.number))
      written += InlineCode{code.kind, numbers[code.number]}.text();
    rest = {found.end(), rest.end()};
  }
  return written.append(rest);
}

}  // namespace

std::vector<std::pair<std::string, std::string>> as_segment_pairs(std::string_view source,
                                                                  std::string_view target) {
  constexpr size_t kLongestPair = 10'000;
  std::vector<std::pair<std::string, std::string>> pairs;
  if (source.find_first_of("<[%{$&_~\t") == source.npos ||
      source.size() + target.size() > kLongestPair)
    return pairs;
  const auto add = [&](const Passage& from, const Passage& to) {
    for (size_t s = 0; s < from.segments().size() && from.segments().size() == to.segments().size();
         ++s) {
      const std::string& segment = from.segments()[s];
      if (segment != source &&
          std::ranges::count(pairs, segment, &decltype(pairs)::value_type::first) == 0)
        pairs.emplace_back(segment, renumbered(from, to, s));
    }
  };
  for (const Coded coded : {Coded::nothing, Coded::tags, Coded::tags_and_placeholders}) {
    using Use = Passage::Use;
    const Passage from = passage_of(source, coded, Use::message);
    add(from, passage_of(target, coded, Use::message));
    if (!from.label().empty())
      add(passage_of(source, coded, Use::prose), passage_of(target, coded, Use::prose));
  }
  return pairs;
}

}  // namespace regard
