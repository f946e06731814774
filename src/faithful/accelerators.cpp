#include "faithful/accelerators.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text_parts.h"
#include "faithful/characters.h"
#include "faithful/inline_codes.h"

namespace regard {
namespace {

bool is_word(std::string_view text) { return case_of_word(text) != WordCase::none; }

// A doubled mark stands for the character itself.
std::vector<size_t> lone_marks(std::string_view text, char mark) {
  std::vector<size_t> places;
  for (size_t at = 0; (at = text.find(mark, at)) != text.npos; ++at) {
    if (text.substr(at + 1).starts_with(mark)) {
      ++at;
    } else {
      places.push_back(at);
    }
  }
  return places;
}

std::string take_accelerator_at(std::string& text, size_t at) {
  constexpr size_t kLongestLabel = 12;  // words
  const std::string_view whole = text, key = first_character(whole.substr(at + 1));
  if (!is_word(key) || split_words(whole).size() > kLongestLabel) return "";
  std::string accelerator = text[at] + std::string(key);
  if (at > 0 && whole.substr(at - 1).starts_with('(' + accelerator + ')')) {
    text.erase(at - 1, accelerator.size() + 2);
    return accelerator;
  }
  const size_t start = whole.rfind(' ', at) + 1;
  std::string word(whole.substr(start, whole.find(' ', at) - start));
  word.erase(at - start, 1);
  // Not in &amp;, R&D, {user_name} or file_name.
  const std::string_view bare = word.erase(word.find_last_not_of(".:?!,") + 1);
  const std::vector<Atom> atoms = split_atoms(bare);
  const auto is_plain = [](const Atom& atom) {
    return atom.is_word() || is_listed(" - ' ’ … ", atom.text);
  };
  const bool starts_word = at == start;
  const bool is_inside = case_of_word(atoms[0].text) == WordCase::initial ||
                         (accelerator[0] != '_' && case_of_word(atoms[0].text) == WordCase::lower);
  if (!std::ranges::all_of(atoms, is_plain) || !(starts_word || is_inside)) return "";
  text.erase(at, 1);
  return accelerator;
}

}  // namespace

std::string take_accelerator(std::string& text) {
  for (const char mark : kAcceleratorMarks) {
    const std::vector<size_t> places = lone_marks(text, mark);
    if (places.size() != 1) continue;
    if (std::string accelerator = take_accelerator_at(text, places[0]); !accelerator.empty())
      return accelerator;
  }
  return "";
}

std::string take_accelerator_of_label(std::string& line, const WordList& words) {
  std::string label = line, accelerator = take_accelerator(label);
  if (accelerator.empty() || case_of_word(first_character(trimmed(label))) != WordCase::initial ||
      (is_listed(" . ? ! ", last_character(trimmed(label))) && label.find("...") == label.npos))
    return "";
  const size_t at = line.find(accelerator);
  for (const Atom& atom : split_atoms(label)) {
    const size_t start = atom.text.data() - label.data();
    const bool is_inside = start < at && at < start + atom.text.size();
    if (is_inside && !words.find(words.key_of(atom.text))) return "";
  }
  line = std::move(label);
  return accelerator;
}

std::string with_accelerator(std::string translation, std::string_view accelerator) {
  if (accelerator.empty() || !lone_marks(translation, accelerator[0]).empty()) return translation;
  const std::string key = to_case(accelerator.substr(1), LetterCase::lower);
  std::vector<std::string_view> initials, others;
  for (const std::string_view slot : split_slots(translation)) {
    if (!has_only_letters(slot) || !is_word(slot)) continue;
    initials.push_back(first_character(slot));
    std::ranges::copy(split_characters(slot), std::back_inserter(others));
  }
  if (initials.empty()) {
    size_t end = translation.find_last_not_of(".: ") + 1;
    if (translation.ends_with("…")) end -= std::string_view("…").size();
    return translation.insert(end, fmt::format("({})", to_case(accelerator, LetterCase::upper)));
  }
  others.insert(others.begin(), initials.begin(), initials.end());
  const auto same = std::ranges::find_if(
      others, [&](std::string_view letter) { return to_case(letter, LetterCase::lower) == key; });
  const char* place = (same != others.end() ? *same : initials[0]).data();
  return translation.insert(place - translation.data(), 1, accelerator[0]);
}

std::string marked_like(std::string label, std::string translation) {
  return with_accelerator(std::move(translation), take_accelerator(label));
}

}  // namespace regard
