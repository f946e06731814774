#include "faithful/spans.h"

#include <fmt/format.h>
#include <unicode/regex.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/ascii.h"
#include "base/fail.h"
#include "base/text_parts.h"

namespace regard {
namespace {

// Every repeat is bounded, or follows a look behind that lets a run be tried once. So the time is
// linear in a line's length.
constexpr std::string_view kDefinitions[][2] = {
    {"<ALNUM>", R"([\p{Latin}\p{Greek}\p{Cyrillic}0-9_])"},
    {"<URL>",
     R"([^\s<>"()\[\]{}“”„«»‘’\p{Extended_Pictographic}\p{Co}\u3000-\u303F\uFF00-\uFFEF])"},
    {"<EMOJI>", R"([\p{Extended_Pictographic}\p{Regional_Indicator}\p{Co}\x{F0000}-\x{FFFFF}])"},
    {"<SELECT>", R"(\{\s{0,9}(?:\w{1,99}\s?,\s?(?:plural|select|selectordinal)\s?,\s{0,9})"
                 R"((?:offset:\d{1,9}\s)?[=\w]{1,99}\s?\{|[-$\w.(), :"]{1,99}->))"},
};

// One for each SpanShape from `tag` on. Where several match at one place, the first wins.
constexpr std::array<std::string_view, 8> kShapes = {
    // Tags. Without a value, only a small letter tells <input hidden> from <Not Available>.
    R"(<!--.{0,999}?-->|</?(?:[A-Za-z][-\w:.]{0,99}+|\d{1,3})\s?/?>)"
    R"(|<(?:[a-z]|[A-Z](?=[^<>=]{1,99}+=))[-\w:.]{0,99}+(?:\s{1,9}[-\w:.@]{1,99}+)"
    R"((?:\s?=\s?(?:"[^"]{0,2000}+"|'[^']{0,2000}+'|[^\s<>"']{1,2000}+))?){1,99}+\s?/?>)"
    R"(|\[/?(?:[biu]|url|img|code|quote|color|size)(?:=[^\]\s]{1,999}+)?\])",
    // Addresses, mail addresses, paths, and names of hosts and files.
    R"((?<!<ALNUM>)(?:(?:[A-Za-z][-+A-Za-z0-9]{1,20}+://|(?i:www\.|mailto:)|about:(?=[a-z])))"
    R"((?:<URL>|\(<URL>{0,99}+\)){0,4000}(?<![.,;:!?'…]))"
    R"(|<ALNUM>(?:<ALNUM>|[-+.]){0,99}+@(?:<ALNUM>|-){1,99}+(?:\.(?:<ALNUM>|-){1,99}+){1,9}+)"
    R"(|(?:[A-Za-z]:|\\)\\(?:[^\s\\"<>]{1,99}+(?: [A-Z(][^\s\\"<>]{0,99}+){0,3}+\\){0,99}+)"
    R"([^\s"<>“”‘’]{0,999}(?<![.,;:!?')]))"
    R"(|(?<![/.~)}>%])(?:~|\.\.?)?(?:/(?:<ALNUM>|[-+.@]){1,99}){1,99}/?(?<!\.))"
    R"(|(?:<ALNUM>|[-/]){2,200}+(?:\.(?:<ALNUM>|-){1,99}){0,9}\.(?:[a-z][A-Za-z0-9]{1,30}+|[A-Z]{2,4}+))"
    R"((?!<ALNUM>)(?::\d{2,5}+)?(?:/<URL>{0,999}(?<![.,;:!?'…]))?))"
    R"(|(?<![^\s(])\*?\.[a-z][a-z0-9]{1,19}+)",
    // Escapes.
    R"((?:\\[nrt]){1,99}+)",
    // Placeholders of printf, Qt, Python, ICU, Fluent, i18next, Laravel and shells; masks; emoji's
    // names, handles, flags and code.
    R"(%%|%[-+#0'\d$.]{0,9}+<PRI\w{1,12}+>|%[A-Za-z_]\w{1,99}+%(?![\w(])|%L?\d{1,9}+(?![$A-Za-z]|\.\d{1,2}[a-z]))"
    R"(|(?<![\s(]\d|^\d|\d\d)%(?:\d{1,3}\$|\(\w{1,99}\)|<\w{1,99}>)?[-+#0']{0,4}(?:\*\d{1,3}\$|[\d*]{0,3}))"
    R"((?:\.(?:\*\d{1,3}\$|[\d*]{1,3}))?(?:@|[A-Za-z_][A-Za-z0-9_]{0,99}+)(?:%%)?|%<[^%]{1,99}+%>)"
    R"(|\$t\([^()]{1,300}+\)|@(?:\.\w{1,20})?:\w{1,99}+(?:\.\w{1,99}+){0,9}+)"
    R"(|(?<![^\s("'])(?::[a-z0-9][-+\w]{0,60}+:(?!\w)|:[a-z][A-Za-z_]{1,60}+))"
    R"(|[$%#]?(?:\{\{\{?[^{}]{0,300}+\}?\}\}|\{(?:[^{}]|\{\w{0,99}+\}){0,300}+\}))"
    R"(|\$\(\w{1,99}+\)|(?<!<ALNUM>)\$(?:[A-Za-z_][A-Za-z0-9_]{0,99}+\$?|\d(?![.,]?\d)))"
    R"(|@@\w{1,99}+@@|\[X\d{1,9}+X\]|\[\[[^\]]{1,99}+\]\]|`[^`]{1,300}+`|#\d{1,9}+(?![.,]\d|<ALNUM>))"
    R"(|(?<!<ALNUM>|-)(?:[@#]<ALNUM>|--[a-z])(?:-?<ALNUM>){0,99}+(?:=[A-Z_]{1,30}+(?!<ALNUM>))?)"
    R"(|(?<!\S)-[A-Za-z](?![^\s,=]))",
    // Entities.
    R"(&(?:[A-Za-z][\w.]{0,99}+|#\d{1,7}+|#[xX]\p{AHex}{1,6}+);)",
    // Emoji, and the characters for private use.
    R"([#*0-9]\uFE0F?\u20E3)"
    R"(|<EMOJI>(?:<EMOJI>|[\p{Emoji_Modifier}\uFE0E\uFE0F\u200D\x{E0020}-\x{E007F}]){0,999}+)",
    // Keyboard shortcuts, and identifiers.
    R"((?<!<ALNUM>)(?:(?i:ctrl|control|alt|shift|cmd|command|option|meta|super|win)\+){1,4}+)"
    R"((?:[A-Za-z0-9]{1,12}+(?!<ALNUM>)|[-+=/]))"
    R"(|(?<!<ALNUM>)[A-Z]{1,4}+&[A-Z]{1,4}+(?!<ALNUM>))"
    R"(|(?<!<ALNUM>)(?:[A-Z]{1,19}+|\d{1,9}(?:\.\d{1,19})?e)-\d{1,9}+[A-Z]?(?!<ALNUM>|-\p{Ll}|[.,:]\d))"
    R"(|(?<!<ALNUM>)(?=[A-Za-z0-9_]{0,99}?(?:[A-Za-z]\d|[A-Za-z0-9]_[A-Za-z0-9_])))"
    R"([A-Za-z0-9_]{2,200}+(?:\.\d{1,9}+){0,9}+(?!<ALNUM>))",
    // Numbers, with times, dates and ranges.
    R"((?:(?<![^\s(\p{Sc}])[-+−]?\.?(?=\d))?(?:\d{1,3}(?:\h\d{3}(?!\d)){1,9}+|\d{1,999}+))"
    R"((?:[-.,:/'’–\u066B\u066C]\d{1,999}+){0,99}+)",
};
static_assert(static_cast<size_t>(SpanShape::other) - static_cast<size_t>(SpanShape::tag) ==
              kShapes.size());

// These count only in a line that has a <SELECT>.
constexpr std::string_view kFrames = R"(<SELECT>|\}\s{0,9}[=\w]{1,99}\s?\{|\*?\[\w{1,99}\]|\})";

std::string expanded(std::string pattern) {
  for (const auto& [name, meaning] : kDefinitions) {
    for (size_t at = 0; (at = pattern.find(name, at)) != pattern.npos;)
      pattern.replace(at, name.size(), meaning);
  }
  return pattern;
}

// Group n is SpanShape n.
std::string all_shapes(std::string_view frames) {
  std::string pattern = fmt::format("({})", frames);
  for (const std::string_view shape : kShapes) pattern += fmt::format("|({})", shape);
  return expanded(pattern);
}

// Where a span might start. The patterns are slow, and most words have only letters and
// punctuation.
std::vector<size_t> possible_starts(std::string_view text) {
  const std::vector<Atom> atoms = split_atoms(text);
  std::vector<size_t> starts;
  for (size_t first = 0, end = 0; first < atoms.size(); first = end) {
    bool is_plain = true;
    for (bool goes_on = true; goes_on; ++end) {
      goes_on = end + 1 < atoms.size() && atoms[end].touches(atoms[end + 1]);
      const std::string_view mark = atoms[end].text, next = goes_on ? atoms[end + 1].text : "";
      if (!is_plain || atoms[end].has_letters()) continue;
      is_plain = mark == "." || mark == ":" ? next.empty()
                 : mark == "-"              ? next != "-" && (end > first || next.size() != 1)
                               : std::string_view(",;!?'\"()’“”„«»。，、").find(mark) != mark.npos;
    }
    for (size_t i = first; i < end && !is_plain; ++i) {
      // A word may change its script, as in Korean's 파일name.txt.
      bool follows_ascii = false;
      for (const std::string_view character : split_characters(atoms[i].text)) {
        if (!std::exchange(follows_ascii, character.size() == 1) || character.size() > 1)
          starts.push_back(character.data() - text.data());
      }
    }
  }
  return starts;
}

Span span_of(std::string_view text, SpanShape shape) {
  Span span{text, SpanKind::code, shape};
  if (shape == SpanShape::number) span.kind = SpanKind::number;
  if (shape == SpanShape::emoji) span.kind = SpanKind::symbol;
  if (shape == SpanShape::identifier) span.kind = SpanKind::name;
  if (shape != SpanShape::tag) return span;
  if (span.element() == "br") {
    span.shape = SpanShape::line_break;
  } else if (text[1] == '/') {
    span.kind = SpanKind::closing_tag;
  } else if (text[1] != '!' && !text.ends_with("/>") &&
             !is_listed(" area base col embed hr input link meta wbr ", span.element())) {
    span.kind = SpanKind::opening_tag;
  }
  return span;
}

// So that no word goes between the two tags.
void join_empty_elements(std::vector<Span>& spans) {
  std::vector<Span> joined;
  for (const Span& span : spans) {
    Span* last = joined.empty() ? nullptr : &joined.back();
    if (last != nullptr && last->kind == SpanKind::opening_tag &&
        span.kind == SpanKind::closing_tag && last->text.end() == span.text.begin() &&
        last->element() == span.element()) {
      *last = {spanning(last->text, span.text), SpanKind::code, SpanShape::tag};
    } else {
      joined.push_back(span);
    }
  }
  spans = std::move(joined);
}

}  // namespace

class SpanFinder::Pattern {
 public:
  explicit Pattern(std::string source) : source_(std::move(source)) {
    UErrorCode status = U_ZERO_ERROR;
    UParseError place{};
    compiled_.reset(
        icu::RegexPattern::compile(icu::UnicodeString::fromUTF8(source_), place, status));
    if (U_FAILURE(status)) {
      refuse("--protect '{}' is not a regular expression in ICU's syntax ({} at character {})",
             to_valid_utf8(source_), u_errorName(status), place.offset);
    }
  }

  // With `starts`, it is one of ours: a match begins at one of those, and the first group that took
  // part in it gives its shape.
  std::vector<Span> find(std::string_view text, std::span<const size_t> starts = {}) const {
    const bool by_group = !starts.empty();
    UErrorCode status = U_ZERO_ERROR;
    const icu::LocalUTextPointer utf8(
        utext_openUTF8(nullptr, text.data(), static_cast<int64_t>(text.size()), &status));
    const std::unique_ptr<icu::RegexMatcher> matcher(compiled_->matcher(status));
    if (U_FAILURE(status)) fail("ICU could not read the text: {}", u_errorName(status));
    matcher->reset(utf8.getAlias());
    // ICU counts in steps of its own, so a line fails or passes alike on any machine.
    if (!by_group) matcher->setTimeLimit(1000 + static_cast<int32_t>(text.size() / 100), status);
    int64_t end = 0;
    const auto find_next = [&] {
      for (; !starts.empty(); starts = starts.subspan(1)) {
        const auto start = static_cast<int64_t>(starts.front());
        if (start >= end && matcher->lookingAt(start, status) != 0) return true;
      }
      return !by_group && matcher->find(status) != 0;
    };
    std::vector<Span> spans;
    while (find_next()) {
      const int64_t start = matcher->start64(status);
      end = matcher->end64(status);
      const std::string_view found = trimmed(text.substr(start, end - start));
      int group = by_group ? 1 : 0;
      while (matcher->start64(group, status) < 0) ++group;
      if (!found.empty()) spans.push_back(span_of(found, static_cast<SpanShape>(group)));
    }
    if (U_FAILURE(status))
      refuse("--protect '{}' takes too long on a line; give a simpler pattern", source_);
    return spans;
  }

 private:
  std::string source_;
  std::unique_ptr<icu::RegexPattern> compiled_;
};

SpanFinder::SpanFinder(std::span<const std::string> own) {
  for (const std::string& source : own) own_.push_back(std::make_shared<Pattern>(source));
}

std::vector<Span> SpanFinder::find(std::string_view text) const {
  std::vector<Span> spans;
  if (const std::vector<size_t> starts = possible_starts(text); !starts.empty()) {
    static const Pattern select(expanded("(<SELECT>)"));
    if (text.find('{') != text.npos && !select.find(text, starts).empty()) {
      static const Pattern with_frames(all_shapes(kFrames) + "|(#)");
      spans = with_frames.find(text, starts);
    } else {
      static const Pattern usual(all_shapes("(?!)"));
      spans = usual.find(text, starts);
    }
  }
  join_empty_elements(spans);
  // A user's pattern may take in a number, but must not break a tag or an address that holds it.
  std::vector<Span> own, whole;
  for (const auto& pattern : own_) add_where_free(own, pattern->find(text));
  auto next = own.begin();
  for (const Span& span : spans) {
    while (next != own.end() && next->text.end() <= span.text.begin()) ++next;
    if (next == own.end() ||
        (span.text.begin() <= next->text.begin() && next->text.end() <= span.text.end())) {
      whole.push_back(span);
    }
  }
  add_where_free(whole, own);
  add_where_free(whole, spans);
  return whole;
}

bool Span::is_block() const {
  constexpr std::string_view kBlocks =
      " p div ul ol li dl dt dd h1 h2 h3 h4 h5 h6 table tr td th blockquote section hr ";
  return shape == SpanShape::frame || (shape == SpanShape::tag && is_listed(kBlocks, element()));
}

bool Span::is_positional() const {
  if (shape != SpanShape::placeholder) return false;
  if (text.starts_with('{')) return text == "{}" || text[1] == ':' || text[1] == '!';
  return text.starts_with('%') && text.find_first_of("$({<") == text.npos &&
         text.find_first_not_of("%L0123456789") != text.npos;
}

std::string Span::element() const {
  if (shape == SpanShape::quotation_mark) return "\"";
  if (text.size() <= 2) return text == ")" ? "(" : text == "]" ? "[" : std::string(text);
  const std::string_view rest = text.substr(text.find_first_not_of("<[/"));
  return ascii_lower(rest.substr(0, rest.find_first_of(" \t=/>]")));
}

std::vector<int> pair_tags(std::span<const Span> spans) {
  constexpr int kMostUnclosed = 100;  // that a closing tag looks past
  std::vector<int> partners(spans.size(), -1), open;
  for (int i = 0; i < std::ssize(spans); ++i) {
    if (spans[i].kind == SpanKind::opening_tag) open.push_back(i);
    if (spans[i].kind != SpanKind::closing_tag) continue;
    const auto last = open.rbegin() + std::min<ptrdiff_t>(kMostUnclosed, std::ssize(open));
    const auto opener = std::find_if(open.rbegin(), last, [&](int other) {
      return spans[other].element() == spans[i].element();
    });
    if (opener == last) continue;
    partners[i] = *opener;
    partners[*opener] = i;
    open.erase(opener.base() - 1, open.end());
  }
  return partners;
}

bool is_in_span(std::string_view part, std::span<const Span> spans) {
  const auto next = std::ranges::upper_bound(spans, part.begin(), {},
                                             [](const Span& span) { return span.text.end(); });
  return next != spans.end() && next->text.begin() < part.end();
}

void add_where_free(std::vector<Span>& spans, std::span<const Span> more) {
  std::vector<Span> all;
  auto next = spans.begin();
  for (const Span& span : more) {
    while (next != spans.end() && next->text.end() <= span.text.begin()) all.push_back(*next++);
    if (next == spans.end() || span.text.end() <= next->text.begin()) all.push_back(span);
  }
  all.insert(all.end(), next, spans.end());
  spans = std::move(all);
}

}  // namespace regard
