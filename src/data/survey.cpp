#include "data/survey.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/text_map.h"
#include "base/text_parts.h"
#include "tokenize/codec.h"

namespace regard {
namespace {

constexpr size_t kMostSurveyed = 50'000;

struct Sample {
  std::vector<std::string> sources, targets;
  double tags = 0;
};

TextMap<int> count_words(std::span<const std::string> lines) {
  TextMap<int> counts;
  for (const std::string& line : lines) {
    for (const std::string_view word : split_words(line)) ++entry(counts, word);
  }
  return counts;
}

std::set<std::string_view> letters_of(std::string_view text) {
  const std::vector<std::string_view> characters = split_characters(text);
  return {characters.begin(), characters.end()};
}

LetterCase case_of(const std::string& letters) {
  const bool has_capitals = to_case(letters, LetterCase::lower) != letters;
  const bool has_small = to_case(letters, LetterCase::upper) != letters;
  if (has_capitals == has_small) return LetterCase::mixed;
  return has_capitals ? LetterCase::upper : LetterCase::lower;
}

SideSurvey survey_side(std::span<const std::string> lines) {
  SideSurvey side;
  std::set<std::string_view> alphabet, spelling;
  const TextMap<int> counts = count_words(lines);
  for (const auto& [word, count] : counts) {
    const std::vector<std::string_view> characters = split_characters(word);
    alphabet.insert(characters.begin(), characters.end());
    // Kaldi's !SIL and <UNK> are no words, and say nothing of the words' case.
    if (word.find_first_of("!<[") != 0) spelling.insert(characters.begin(), characters.end());
    side.words += count;
    side.characters += static_cast<double>(count * (characters.size() + 1));
    side.lone_words += count == 1 ? 1 : 0;
  }
  side.lone_words /= side.words;
  side.words /= static_cast<double>(lines.size());
  side.characters = side.characters / static_cast<double>(lines.size()) - 1;
  side.distinct_words = static_cast<int>(counts.size());

  const auto joined = [](const auto& letters) { return fmt::to_string(fmt::join(letters, "")); };
  side.alphabet = static_cast<int>(alphabet.size());
  side.decomposed_alphabet = static_cast<int>(letters_of(to_nfd(joined(alphabet))).size());
  side.letter_case = case_of(joined(spelling));
  return side;
}

double copied_letters(const Sample& sample) {
  TextMap<int> balance;  // the pairs that keep a letter, less those that lose it
  for (size_t i = 0; i < sample.sources.size(); ++i) {
    const std::set<std::string_view> written = letters_of(sample.targets[i]);
    for (const std::string_view letter : written) entry(balance, letter);
    for (const std::string_view letter : letters_of(sample.sources[i])) {
      entry(balance, letter) += written.contains(letter) ? 1 : -1;
    }
  }
  const auto kept = std::ranges::count_if(balance, [](const auto& it) { return it.second > 0; });
  return static_cast<double>(kept) / static_cast<double>(balance.size());
}

double copied_rare_words(const Sample& sample) {
  constexpr std::string_view kPunctuation = R"(.,;:!?"'())";
  constexpr size_t kShortest = 3;  // a shorter word turns up in a target by chance
  const TextMap<int> counts = count_words(sample.sources);
  double rare = 0;
  double copied = 0;
  for (size_t i = 0; i < sample.sources.size(); ++i) {
    for (std::string_view word : split_words(sample.sources[i])) {
      if (counts.find(word)->second > 1) continue;
      word = word.substr(0, word.find_last_not_of(kPunctuation) + 1);
      if (word.size() < kShortest) continue;
      ++rare;
      copied += sample.targets[i].find(word) != std::string::npos ? 1 : 0;
    }
  }
  return copied / std::max(rare, 1.0);
}

double same_order(const Sample& sample) {
  const auto only_place = [](std::string_view text, std::string_view letter) {
    const size_t at = text.find(letter);
    if (at == std::string_view::npos || at != text.rfind(letter)) return 0.0;
    return (static_cast<double>(at) + 0.5) / static_cast<double>(text.size()) - 0.5;
  };
  double together = 0;
  double spread = 0;
  for (size_t i = 0; i < sample.sources.size(); ++i) {
    for (const std::string_view letter : letters_of(sample.sources[i])) {
      const double from = only_place(sample.sources[i], letter);
      const double to = only_place(sample.targets[i], letter);
      if (from == 0 || to == 0) continue;
      together += 2 * from * to;
      spread += from * from + to * to;
    }
  }
  return spread > 0 ? together / spread : 0;
}

// A transcription may open with a bracket, and marks of stress or tone.
std::string_view first_sound(std::string_view text) {
  const std::vector<std::string_view> characters = split_characters(text);
  const auto sound = std::ranges::find_if(characters, [](std::string_view character) {
    return is_listed(" 0 1 2 3 4 5 6 7 8 9 ", character) ||
           (has_only_letters(character) && !is_listed(" ˈ ˌ ", character));
  });
  return sound != characters.end() ? *sound : first_character(text);
}

// The share of the pairs whose target's first letter is the commonest one among the other pairs
// that have the same `clue` in their source.
double foretold(const Sample& sample, std::string_view (*clue)(std::string_view)) {
  TextMap<TextMap<int>> counts;
  for (size_t i = 0; i < sample.sources.size(); ++i) {
    ++entry(entry(counts, clue(to_nfd(trimmed(sample.sources[i])))),
            first_sound(to_nfd(trimmed(sample.targets[i]))));
  }
  double right = 0;
  for (const auto& [letter, starts] : counts) {
    int most = 0;
    for (const auto& [start, count] : starts) most = std::max(most, count);
    right += most - 1;
  }
  return right / static_cast<double>(sample.sources.size());
}

double same_length(const Sample& sample) {
  const auto n = static_cast<double>(sample.sources.size());
  double x = 0, y = 0, xx = 0, yy = 0, xy = 0;
  for (size_t i = 0; i < sample.sources.size(); ++i) {
    const auto from = static_cast<double>(split_letters(sample.sources[i]).size());
    const auto to = static_cast<double>(split_letters(sample.targets[i]).size());
    x += from;
    y += to;
    xx += from * from;
    yy += to * to;
    xy += from * to;
  }
  const double spread = std::sqrt((n * xx - x * x) * (n * yy - y * y));
  return spread > 0 ? (n * xy - x * y) / spread : 0;
}

bool tags_have_order(const TextCorpus& text) {
  std::map<std::pair<std::string_view, std::string>, size_t> firsts;
  for (size_t i = 0; text.has_tags() && i < std::min(text.size(), kMostSurveyed); ++i) {
    const Input input = text.input(i);
    const size_t first = firsts.try_emplace({input.text, sorted_tags(input.tags)}, i).first->second;
    if (text.target(first) == text.target(i)) continue;
    if (split_words(spaced_tags(text.input(first).tags)) != split_words(spaced_tags(input.tags)))
      return true;
  }
  return false;
}

}  // namespace

Survey survey_pairs(const TextCorpus& text) {
  const size_t stride = text.size() / kMostSurveyed + 1;
  Survey survey;
  Sample sample;
  for (size_t i = 0, usable = 0; i < text.size(); ++i) {
    const Input input = text.input(i);
    const std::string_view source = input.text;
    if (is_blank(source) || is_blank(text.target(i))) continue;
    ++survey.pairs;
    if (usable++ % stride != 0) continue;
    sample.sources.push_back(to_nfc(source));
    sample.targets.push_back(to_nfc(text.target(i)));
    if (text.has_tags())
      sample.tags += static_cast<double>(split_words(spaced_tags(input.tags)).size());
  }
  if (sample.sources.empty()) return survey;
  survey.source = survey_side(sample.sources);
  survey.target = survey_side(sample.targets);
  survey.tags = sample.tags / static_cast<double>(sample.sources.size());
  survey.copied_letters = copied_letters(sample);
  survey.copied_rare_words = copied_rare_words(sample);
  survey.same_order = same_order(sample);
  survey.same_start = foretold(sample, first_character) - foretold(sample, last_character);
  survey.same_length = same_length(sample);
  survey.tags_have_order = tags_have_order(text);
  return survey;
}

}  // namespace regard
