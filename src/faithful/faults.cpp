#include "faithful/faults.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "base/text_map.h"
#include "base/text_parts.h"
#include "faithful/numbers.h"

namespace regard {
namespace {

// Calls visit(a stretch's first period, how often that stands there) for each that repeats.
template <class Visit>
void for_each_run(std::span<const std::string_view> items, size_t longest, const Visit& visit) {
  for (size_t period = 1; period <= std::min(longest, items.size() / 2); ++period) {
    for (size_t i = period, same = 0; i <= items.size(); ++i) {
      if (i < items.size() && items[i] == items[i - period]) {
        ++same;
        continue;
      }
      if (same >= period)
        visit(items.subspan(i - same - period, period), static_cast<int>(1 + same / period));
      same = 0;
    }
  }
}

// The same for one number in any language's marks and digits.
std::string value_of(std::string_view number) {
  const std::optional<NumberMarks> marks = marks_of(number);
  const bool has_fraction = !marks || !marks->decimal.empty();
  const int fraction = has_fraction ? count_characters(split_atoms(number).back().text) : 0;
  const bool is_negative = number.starts_with('-') || number.starts_with("−");
  return fmt::format(" {}{} {}", is_negative ? "-" : "", digits_of(number), fraction);
}

}  // namespace

std::vector<int> match_spans(std::span<const Span> wanted, std::span<const Span> found) {
  const auto key_of = [](const Span& span) {
    return span.kind == SpanKind::number ? value_of(span.text) : std::string(span.text);
  };
  TextMap<std::deque<int>> places;
  for (int i = 0; i < std::ssize(found); ++i) places[key_of(found[i])].push_back(i);
  std::vector<int> matches;
  for (const Span& span : wanted) {
    const auto same = places.find(key_of(span));
    const bool is_there = same != places.end() && !same->second.empty();
    matches.push_back(is_there ? same->second.front() : -1);
    if (is_there) same->second.pop_front();
  }
  return matches;
}

bool has_phrase_twice(std::string_view text, int words) {
  const std::string folded = to_case(text, LetterCase::lower);
  std::vector<Atom> atoms = split_atoms(folded);
  std::erase_if(atoms, [](const Atom& atom) { return !atom.is_word(); });
  std::vector<std::string_view> phrases;
  for (size_t end = words; end <= atoms.size(); ++end)
    phrases.push_back(spanning(atoms[end - words].text, atoms[end - 1].text));
  std::ranges::sort(phrases);
  return std::ranges::adjacent_find(phrases) != phrases.end();
}

std::vector<Repeat> find_repeats(std::string_view text) {
  constexpr size_t kLongestPhrase = 12, kLongestSyllables = 12;
  const std::string folded = to_case(text, LetterCase::lower);
  std::vector<Repeat> repeats;
  const auto add = [&](std::span<const std::string_view> unit, int times) {
    repeats.push_back({std::string(spanning(unit.front(), unit.back())), times});
  };
  std::vector<std::string_view> words;
  for (const Atom& atom : split_atoms(folded)) {
    words.push_back(atom.text);
    if (!atom.is_word() || atom.text.size() < 6) continue;
    for_each_run(split_characters(atom.text), kLongestSyllables, [&](auto letters, int times) {
      if (letters.size() > 1 && (times > 2 || letters.size() > 3)) add(letters, times);
    });
  }
  for_each_run(words, kLongestPhrase, [&](std::span<const std::string_view> unit, int times) {
    const std::vector<Atom> atoms = split_atoms(spanning(unit.front(), unit.back()));
    // A sentence may be said again, a list may name a thing twice, and Chinese doubles its verbs.
    const bool is_plain =
        std::ranges::all_of(atoms, &Atom::has_letters) &&
        (atoms.size() > 2 || (atoms.front().is_word() && unit.front().size() + unit.size() > 2));
    if (std::ranges::any_of(atoms, &Atom::has_letters) && (is_plain || times > 2)) add(unit, times);
  });
  return repeats;
}

}  // namespace regard
