#include "faithful/inline_codes.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text_parts.h"
#include "faithful/spans.h"

namespace regard {
namespace {

constexpr std::string_view kLetters = "ggxmn";  // of each kind

std::optional<InlineCode> as_code(std::string_view text) {
  const bool closes = text.starts_with("</");
  const size_t kind = kLetters.find(text.substr(closes ? 2 : 1, 1));
  const size_t digits = text.find_first_of("123456789");
  if (kind == text.npos || digits == text.npos) return std::nullopt;
  const InlineCode code{static_cast<InlineCode::Kind>(closes ? 1 : kind),
                        as_count(text.substr(digits, text.find_first_of("/>", digits) - digits))};
  return code.text() == text ? std::optional(code) : std::nullopt;
}

bool is_well_nested(std::span<const InlineCode> codes) {
  std::vector<int> open;
  for (const InlineCode code : codes) {
    if (code.kind == InlineCode::Kind::opening) open.push_back(code.number);
    if (code.kind != InlineCode::Kind::closing) continue;
    if (open.empty() || open.back() != code.number) return false;
    open.pop_back();
  }
  return open.empty();
}

}  // namespace

std::string InlineCode::text() const {
  return fmt::format("<{}{}{}{}>", kind == Kind::closing ? "/" : "",
                     kLetters[static_cast<size_t>(kind)], number, kind >= Kind::word ? "/" : "");
}

std::vector<std::pair<InlineCode, std::string_view>> find_codes(std::string_view segment) {
  constexpr size_t kLongestCode = 12;
  std::vector<std::pair<InlineCode, std::string_view>> codes;
  for (size_t at = 0; (at = segment.find('<', at)) != segment.npos; ++at) {
    const size_t end = segment.substr(at, kLongestCode).find('>');
    if (end == segment.npos) continue;
    const std::string_view text = segment.substr(at, end + 1);
    if (const std::optional<InlineCode> code = as_code(text)) codes.emplace_back(*code, text);
  }
  return codes;
}

StrippedText strip_codes(std::string_view segment, bool leaves_words) {
  StrippedText stripped;
  const char* end = segment.data();
  const auto add_text_until = [&](const char* next) {
    const bool is_spaced = !stripped.codes.empty() && end < next && *end == ' ' &&
                           (stripped.text.empty() || stripped.text.ends_with(' '));
    if (is_spaced) stripped.codes.back().is_spaced = true;
    stripped.text.append(end + (is_spaced ? 1 : 0), next);
  };
  for (const auto& [code, text] : find_codes(segment)) {
    if (leaves_words && code.kind == InlineCode::Kind::word) continue;
    add_text_until(text.data());
    stripped.codes.push_back({code, stripped.text.size()});
    end = text.data() + text.size();
  }
  add_text_until(segment.data() + segment.size());
  return stripped;
}

std::vector<std::string_view> split_slots(std::string_view text) {
  std::vector<std::string_view> slots;
  const char* end = text.data();
  const auto add_atoms_until = [&](const char* next) {
    for (const Atom& atom : split_atoms({end, next})) slots.push_back(atom.text);
  };
  for (const Span& span : SpanFinder().find(text)) {
    add_atoms_until(span.text.data());
    slots.push_back(span.text);
    end = span.text.data() + span.text.size();
  }
  add_atoms_until(text.data() + text.size());
  return slots;
}

std::string with_codes_of(std::string_view segment, std::string_view translation) {
  const auto codes_in = [](std::string_view text) {
    std::vector<InlineCode> codes;
    for (const auto& found : find_codes(text)) codes.push_back(found.first);
    return codes;
  };
  std::vector<InlineCode> wanted = codes_in(segment), given = codes_in(translation);
  const bool is_nested = is_well_nested(given);
  std::ranges::sort(wanted);
  std::ranges::sort(given);
  if (is_nested && given == wanted) return std::string(translation);
  // Taking one code out may have joined the halves of another.
  std::string plain = strip_codes(translation).text;
  if (!find_codes(plain).empty()) std::erase(plain, '<');
  return place_codes(strip_codes(segment), plain, {});
}

}  // namespace regard
