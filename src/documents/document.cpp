#include "documents/document.h"

#include <algorithm>
#include <utility>

#include "base/text_parts.h"
#include "base/unicode.h"

namespace regard {
namespace {

// "-", "##", ">", "3." or "12)".
bool is_marker(std::string_view word) {
  if (word == "•" || word == "–" || word == "—" || word == "-" || word == "*" || word == "+") {
    return true;
  }
  if (word.find_first_not_of("#>") == word.npos) return true;
  const size_t digits = word.find_first_not_of("0123456789");
  return digits > 0 && digits <= 2 && digits + 1 == word.size() &&
         (word.back() == '.' || word.back() == ')');
}

struct Line {
  explicit Line(std::string_view line) : margin(line) {
    const std::vector<std::string_view> words = split_words(line);
    const auto first = std::ranges::find_if_not(words, is_marker);
    is_marked = first != words.begin();
    if (first == words.end()) return;
    text = spanning(*first, words.back());
    // A rule such as "-----" has nothing to translate.
    if (text.size() >= 3 && text.find_first_not_of("-=_*~ ") == text.npos) text = {};
    if (!text.empty()) margin = line.substr(0, text.data() - line.data());
  }

  std::string_view margin, text;
  bool is_marked = false;
};

bool ends_wide(std::string_view text) { return starts_wide(split_characters(text).back()); }

void append_text(std::string& text, std::string_view more, bool needs_space) {
  if (!text.empty() && !more.empty() && needs_space) text += ' ';
  text += more;
}

// `text` ends no sentence. Nor does a heading, but that is short, and a capital follows it.
bool wraps_onto(std::string_view text, const Line& next) {
  constexpr int kNarrowestPage = 40;  // columns
  if (next.text.empty() || next.is_marked) return false;
  const std::string_view first = split_characters(next.text).front();
  const std::vector<std::string_view> characters = split_characters(text);
  const auto columns = std::ssize(characters) + std::ranges::count_if(characters, starts_wide);
  return columns >= kNarrowestPage || text.ends_with(',') || text.ends_with('.') ||
         to_case(first, LetterCase::upper) != first;
}

// peek() gives the next line, or null at the end, and take() moves past it.
template <class Peek, class Take>
Passage read_passage(std::string_view opening, int64_t line, SentenceSplitter& splitter,
                     const Peek& peek, const Take& take) {
  const Line first(opening);
  Passage passage{.margin = std::string(first.margin), .line = line};
  std::string text(first.text);
  const bool is_heading = passage.margin.find('#') != std::string::npos;
  // A line that ends a sentence is answered without waiting for the next.
  for (std::string last = text; !last.empty() && !is_heading && !splitter.ends_sentence(last) &&
                                text.size() < LineReader::kMaxLineBytes && peek() != nullptr;) {
    const Line more(*peek());
    if (!wraps_onto(last, more)) break;
    append_text(text, more.text, !ends_wide(last) || !starts_wide(more.text));
    last = more.text;
    take();
  }
  for (const std::string_view sentence : splitter.split(text))
    passage.sentences.emplace_back(sentence);
  return passage;
}

}  // namespace

size_t Passage::bytes() const {
  size_t total = margin.size();
  for (const std::string& sentence : sentences) total += sentence.size();
  return total;
}

std::string Passage::reassemble(std::span<const std::string> others) const {
  std::string text;
  bool needs_space = false;
  for (const std::string& sentence : others) {
    append_text(text, sentence, needs_space);
    if (!sentence.empty()) needs_space = !ends_wide(sentence);
  }
  return margin + text;
}

std::vector<Passage> passages_of(std::span<const std::string> lines, const std::string& language) {
  SentenceSplitter splitter(language);
  std::vector<Passage> passages;
  for (size_t next = 0; next < lines.size();) {
    const std::string& opening = lines[next++];
    passages.push_back(read_passage(
        opening, static_cast<int64_t>(next), splitter,
        [&] { return next < lines.size() ? &lines[next] : nullptr; }, [&] { ++next; }));
  }
  return passages;
}

DocumentReader::DocumentReader(const std::string& path, const ReadOptions& options,
                               const std::string& language)
    : lines_(path, options), splitter_(language) {}

bool DocumentReader::look_ahead() {
  if (std::string line; !ahead_ && lines_.next_whole(line)) ahead_ = std::move(line);
  return ahead_.has_value();
}

std::optional<Passage> DocumentReader::next() {
  if (!look_ahead()) return std::nullopt;
  const int64_t line = lines_.line_number();
  const std::string opening = *std::exchange(ahead_, std::nullopt);
  return read_passage(
      opening, line, splitter_, [&] { return look_ahead() ? &*ahead_ : nullptr; },
      [&] { ahead_.reset(); });
}

}  // namespace regard
