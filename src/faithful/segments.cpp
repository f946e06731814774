#include "faithful/segments.h"

#include <algorithm>

#include "base/text_parts.h"
#include "documents/running_text.h"

namespace regard {
namespace {

// A copy of a line in which parts are written over, to show the splitter what they amount to.
class Shadow {
 public:
  explicit Shadow(std::string_view line) : line_(line), text_(line) {}

  void fill(std::string_view part, char with) {
    text_.replace(part.data() - line_.data(), part.size(), part.size(), with);
  }
  std::string_view of(std::string_view part) const {
    return std::string_view(text_).substr(part.data() - line_.data(), part.size());
  }
  std::string_view original(std::string_view part) const {
    return line_.substr(part.data() - text_.data(), part.size());
  }

 private:
  std::string_view line_;
  std::string text_;
};

void show_spans(Shadow& shadow, std::span<const Span> spans) {
  for (const Span& span : spans) {
    if (span.kind == SpanKind::number) continue;
    const char with = span.shape == SpanShape::line_break  ? ' '
                      : span.kind == SpanKind::opening_tag ? '('
                      : span.kind == SpanKind::closing_tag ? ')'
                                                           : 'X';
    shadow.fill(span.text, with);
  }
}

// Unicode ends no sentence before a small letter or a digit, but the word before the stop can tell.
void show_stops(Shadow& shadow, std::string_view line, const WordList& words) {
  const std::vector<Atom> atoms = split_atoms(line);
  for (size_t i = 0; i + 2 < atoms.size(); ++i) {
    const Atom &word = atoms[i], &stop = atoms[i + 1], &next = atoms[i + 2];
    if (shadow.of(stop.text) != "." || !word.is_word() || !word.touches(stop)) continue;
    const std::optional<KnownWord> known = words.find(words.key_of(word.text));
    if (!known) continue;
    const bool is_long = count_characters(word.text) >= (next.is_word() ? 3 : 4);
    if (known->is_abbreviation) {
      shadow.fill(stop.text, ',');
    } else if (is_long && next.needs_space() && !stop.touches(next) &&
               case_of_word(next.text) <= WordCase::lower) {
      shadow.fill(next.text, 'X');
    }
  }
}

// The splitter is slow to make, and most lines have no stop but at their end.
bool has_inner_stop(std::string_view text) {
  const std::vector<Atom> atoms = split_atoms(text);
  for (size_t i = 1; i < atoms.size(); ++i) {
    if (!atoms[i].is_mark() && atoms[i - 1].is_mark() && begins_sentence(atoms, i)) return true;
  }
  return false;
}

// Takes off the tags at its ends that enclose all of it, or whose partner is elsewhere.
std::string_view without_outer_tags(std::string_view text, std::span<const Span> spans) {
  const auto start_of = [](const Span& span) { return span.text.begin(); };
  spans = {std::ranges::lower_bound(spans, text.begin(), {}, start_of),
           std::ranges::lower_bound(spans, text.end(), {}, start_of)};
  const std::vector<int> partners = pair_tags(spans);
  const auto is_tag = [&](int i) {
    return spans[i].kind == SpanKind::opening_tag || spans[i].kind == SpanKind::closing_tag;
  };
  // Trimming looks at all of a text, which would be slow for deep nests.
  const auto is_at_start = [&](int i) { return is_blank({text.begin(), spans[i].text.begin()}); };
  const auto is_at_end = [&](int i) { return is_blank({spans[i].text.end(), text.end()}); };
  for (int first = 0, last = static_cast<int>(spans.size()) - 1; first <= last;) {
    const bool leads = is_tag(first) && is_at_start(first), ends = is_tag(last) && is_at_end(last);
    const bool encloses = leads && ends && partners[first] == last;
    if (encloses ||
        (leads && partners[first] < first && spans[first].kind == SpanKind::opening_tag)) {
      text = {spans[first++].text.end(), text.end()};
    } else if (ends && partners[last] < first && spans[last].kind == SpanKind::closing_tag) {
      text = {text.begin(), spans[last--].text.begin()};
    } else {
      break;
    }
  }
  return trimmed(text);
}

// Those of a list or a heading, if text follows.
const char* end_of_markers(std::string_view line) {
  const std::vector<std::string_view> words = split_words(line);
  const auto first = std::ranges::find_if_not(words, is_list_marker);
  return first != words.end() ? first->data() : line.data();
}

// As in "the <p> element".
bool is_mentioned(const Span& tag, std::string_view line) {
  const std::string_view before(line.begin(), tag.text.begin()), after(tag.text.end(), line.end());
  const auto is_small = [](char c) { return c >= 'a' && c <= 'z'; };
  return tag.kind == SpanKind::opening_tag && before.size() > 1 && before.back() == ' ' &&
         is_small(before[before.size() - 2]) && after.size() > 1 && after[0] == ' ' &&
         is_small(after[1]);
}

}  // namespace

std::vector<std::string_view> find_sentences(std::string_view line, std::span<const Span> spans,
                                             const WordList& words) {
  Shadow shadow(line);
  show_spans(shadow, spans);
  std::vector<std::string_view> blocks;
  const char* start = end_of_markers(line);
  for (const Span& span : spans) {
    if (!span.is_block() || is_mentioned(span, line)) continue;
    blocks.emplace_back(start, span.text.data());
    start = span.text.data() + span.text.size();
  }
  blocks.emplace_back(start, line.data() + line.size());

  std::optional<SentenceSplitter> splitter;
  std::vector<std::string_view> sentences;
  for (const std::string_view block : blocks) {
    if (is_blank(shadow.of(block))) continue;
    if (!has_inner_stop(shadow.of(block))) {
      sentences.push_back(shadow.original(trimmed(shadow.of(block))));
      continue;
    }
    show_stops(shadow, block, words);
    if (!splitter) splitter.emplace(words.language());
    for (const std::string_view sentence : splitter->split(shadow.of(block)))
      sentences.push_back(shadow.original(sentence));
  }
  return sentences;
}

std::vector<Segment> split_line(std::string_view line, std::span<const Span> spans,
                                const WordList& words, int most_sentences) {
  if (is_blank(line)) return {};
  if (most_sentences == 0) return {{trimmed(line)}};
  const std::vector<std::string_view> sentences = find_sentences(line, spans, words);
  std::vector<Segment> segments;
  const char* end = line.data();
  const auto add_markup_until = [&](const char* next) {
    if (const auto markup = trimmed({end, next}); !markup.empty())
      segments.push_back({markup, true});
  };
  for (size_t first = 0, last = 0; first < sentences.size(); first = ++last) {
    while (last + 1 < std::min(sentences.size(), first + most_sentences) &&
           is_blank({sentences[last].end(), sentences[last + 1].begin()})) {
      ++last;
    }
    const std::string_view text =
        without_outer_tags(spanning(sentences[first], sentences[last]), spans);
    if (text.empty()) continue;
    add_markup_until(text.data());
    segments.push_back({text});
    end = text.data() + text.size();
  }
  add_markup_until(line.data() + line.size());
  return segments;
}

}  // namespace regard
