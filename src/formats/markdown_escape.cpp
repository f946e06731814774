#include "formats/markdown_escape.h"

#include <cctype>

#include "documents/running_text.h"

namespace regard {

MarkdownEscape::MarkdownEscape(std::span<const Piece> pieces) {
  std::string raw;
  for (const Piece& piece : pieces) raw += piece.kind == Piece::Kind::text ? piece.raw : "";
  std::erase_if(signs_, [&](char sign) {
    return raw.find(sign) != raw.npos && raw.find(std::string{'\\', sign}) == raw.npos &&
           sign != '&' && sign != '<';
  });
  starts_marked_ = is_list_marker(std::string_view(raw).substr(0, raw.find(' ')));
}

std::string MarkdownEscape::operator()(std::string_view text) const {
  const auto is_letter = [&](size_t at) {
    return at < text.size() && (std::isalnum(text[at] & 0x7F) != 0 || (text[at] & 0x80) != 0);
  };
  const std::string_view first = text.substr(0, text.find(' '));
  const bool is_marker = !starts_marked_ && !first.empty() && first.size() < text.size() &&
                         is_list_marker(first) && first.back() > 0;
  std::string written;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const bool is_harmless =
        (c == '_' && is_letter(at - 1) && is_letter(at + 1)) ||
        (c == '<' && text.substr(at + 1).starts_with(' ')) ||
        (c == '&' && text.find_first_of("; &=", at + 1) != text.find(';', at + 1)) ||
        (c == '&' && text.find(';', at) == text.npos);
    const bool ends_marker = is_marker && at == (is_letter(0) ? first.size() - 1 : 0);
    if (ends_marker || (signs_.find(c) != signs_.npos && !is_harmless)) written += '\\';
    written += c;
  }
  return written;
}

}  // namespace regard
