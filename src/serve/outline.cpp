#include "serve/outline.h"

#include <algorithm>
#include <iterator>

namespace regard::serve {

Outline Outline::by_lines(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\uFEFF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  Outline outline;
  do {
    std::string_view line = text.substr(0, text.find('\n'));
    const size_t whole = std::min(text.size(), line.size() + 1);
    if (whole > line.size() && line.ends_with('\r')) line.remove_suffix(1);
    outline.sentences_.emplace_back(line);
    outline.lines_.push_back(
        {.sentences = 1, .end = std::string(text.substr(line.size(), whole - line.size()))});
    text.remove_prefix(whole);
  } while (!text.empty());
  return outline;
}

Outline Outline::by_sentences(std::string_view text, const std::string& language) {
  const Outline plain = by_lines(text);
  std::vector<Passage> passages = passages_of(plain.sentences_, language);
  Outline outline;
  for (size_t p = 0; p < passages.size(); ++p) {
    // It ends as the last of the lines that it wraps onto.
    const size_t last_line =
        p + 1 < passages.size() ? passages[p + 1].line - 1 : plain.lines_.size();
    outline.lines_.push_back({.frame = {.margin = passages[p].margin},
                              .sentences = passages[p].sentences.size(),
                              .end = plain.lines_[last_line - 1].end});
    std::ranges::move(passages[p].sentences, std::back_inserter(outline.sentences_));
  }
  return outline;
}

std::string Outline::reassemble(std::span<const std::string> others) const {
  std::string text;
  for (const Line& line : lines_) {
    text.append(line.frame.reassemble(others.first(line.sentences))).append(line.end);
    others = others.subspan(line.sentences);
  }
  return text;
}

}  // namespace regard::serve
