#include "documents/running_text.h"

#include <algorithm>
#include <utility>

#include "base/text_parts.h"
#include "base/unicode.h"
#include "documents/lines.h"

namespace regard {
namespace {

struct Line {
  explicit Line(std::string_view line) : margin(line) {
    const std::vector<std::string_view> words = split_words(line);
    const auto first = std::ranges::find_if_not(words, is_list_marker);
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

// `text` ends no sentence. Nor does a heading, but that is short, and a capital follows it.
bool wraps_onto(std::string_view text, const Line& next) {
  constexpr int kNarrowestPage = 40;  // columns
  if (next.text.empty() || next.is_marked) return false;
  const std::string_view first = first_character(next.text);
  const std::vector<std::string_view> characters = split_characters(text);
  const auto columns = std::ssize(characters) + std::ranges::count_if(characters, starts_wide);
  return columns >= kNarrowestPage || text.ends_with(',') || text.ends_with('.') ||
         to_case(first, LetterCase::upper) != first;
}

// peek() gives the next line, or null at the end, and take() moves past it. end() then gives the
// ending of the last line that was taken.
template <class Peek, class Take, class End>
void add_passage(LineLayout& layout, std::string_view opening, SentenceSplitter& splitter,
                 const Peek& peek, const Take& take, const End& end) {
  const Line first(opening);
  std::string text(first.text);
  const bool is_heading = first.margin.find('#') != std::string::npos;
  // A line that ends a sentence is answered without waiting for the next.
  for (std::string last = text; !last.empty() && !is_heading && !splitter.ends_sentence(last) &&
                                text.size() < LineReader::kMaxLineBytes && peek() != nullptr;) {
    const Line more(*peek());
    if (!wraps_onto(last, more)) break;
    text.append(ends_wide(last) && starts_wide(more.text) ? "" : " ").append(more.text);
    last = more.text;
    take();
  }
  layout.add_line(first.margin, splitter.split(text), end());
}

}  // namespace

bool is_list_marker(std::string_view word) {
  if (word == "•" || word == "–" || word == "—" || word == "-" || word == "*" || word == "+") {
    return true;
  }
  if (word.find_first_not_of("#>") == word.npos) return true;
  if (word.starts_with('(') && word.ends_with(')')) word.remove_prefix(1);
  if (word.size() == 2 && word[0] >= 'a' && word[0] <= 'z' && word[1] == ')') return true;
  const size_t digits = word.find_first_not_of("0123456789");
  return digits > 0 && digits <= 2 && digits + 1 == word.size() &&
         (word.back() == '.' || word.back() == ')');
}

Document read_running_text(std::string_view text, const std::string& language) {
  const std::vector<TextLine> lines = split_lines(without_byte_order_mark(text));
  SentenceSplitter splitter(language);
  LineLayout layout;
  for (size_t next = 0; next < lines.size();) {
    const std::string_view opening = lines[next++].text;
    add_passage(
        layout, opening, splitter,
        [&] { return next < lines.size() ? &lines[next].text : nullptr; }, [&] { ++next; },
        [&] { return lines[next - 1].end; });
  }
  return std::move(layout).finish();
}

size_t PassageReader::Passage::bytes() const { return document.rebuild(document.segments).size(); }

PassageReader::PassageReader(const std::string& path, const ReadOptions& options,
                             const std::string& language)
    : lines_(path, options), splitter_(language) {}

bool PassageReader::look_ahead() {
  if (std::string line; !ahead_ && lines_.next_whole(line)) ahead_ = std::move(line);
  return ahead_.has_value();
}

std::optional<PassageReader::Passage> PassageReader::next() {
  if (!look_ahead()) return std::nullopt;
  const int64_t line = lines_.line_number();
  LineLayout layout;
  const std::string opening = *std::exchange(ahead_, std::nullopt);
  add_passage(
      layout, opening, splitter_, [&] { return look_ahead() ? &*ahead_ : nullptr; },
      [&] { ahead_.reset(); }, [&] { return lines_.line_end(); });
  return Passage{std::move(layout).finish(), line};
}

}  // namespace regard
