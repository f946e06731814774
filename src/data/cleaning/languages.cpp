#include "data/cleaning/languages.h"

#include <unicode/uscript.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "base/text_parts.h"
#include "faithful/characters.h"

namespace regard {
namespace {

bool is_own_word(const NumberedSentence::Word& word) { return word.has_letters && !word.is_shared; }

// Japanese and Korean mix their own scripts with Han, so all those count as one.
UScriptCode script_of_word(std::string_view word) {
  UChar32 code = 0;
  U8_GET_UNSAFE(word, 0, code);
  UErrorCode status = U_ZERO_ERROR;
  const UScriptCode script = uscript_getScript(code, &status);
  const bool goes_with_han = script == USCRIPT_HIRAGANA || script == USCRIPT_KATAKANA ||
                             script == USCRIPT_HANGUL || script == USCRIPT_BOPOMOFO;
  return goes_with_han ? USCRIPT_HAN : script;
}

// One side's words, each as its runs of one to three characters.
class SpeltSide {
 public:
  SpeltSide(std::span<const NumberedPair> pairs, int side, const WordIndex& index)
      : sentences_(pairs.size()), letters_(pairs.size()) {
    std::vector<int32_t> numbers(index.words(), -1);
    TextMap<int32_t> runs;
    for (size_t i = 0; i < pairs.size(); ++i) {
      for (const NumberedSentence::Word& word : pairs[i].sides[side].words) {
        if (!is_own_word(word)) continue;
        int32_t& number = numbers[word.word];
        if (number < 0) {
          number = static_cast<int32_t>(words_.size());
          words_.push_back(spelt(index.text_of(word.spelling), runs));
        }
        sentences_[i].push_back(number);
        letters_[i] += words_[number].letters;
      }
    }
    runs_ = runs.size();
  }

  size_t size() const { return sentences_.size(); }
  int letters_in(size_t sentence) const { return letters_[sentence]; }

  // The twentieth of the sentences that have most rare runs.
  std::vector<bool> oddest() const {
    std::vector<double> counts(words_.size());
    for (const auto& sentence : sentences_) {
      for (const int32_t word : sentence) ++counts[word];
    }
    std::vector<double> surprise = count_runs(counts);
    double sum = 0, total = 1;
    for (double& count : surprise) {
      sum += count * std::log(count);
      total += count;
    }
    for (double& count : surprise) count = sum / total - std::log(count);
    const std::vector<double> by_word = sum_by_word(surprise);
    std::vector<double> scores(size());
    for (size_t i = 0; i < size(); ++i) scores[i] = sum_of(i, by_word) / std::sqrt(letters_[i] + 1);
    std::vector<double> ranked = scores;
    const auto limit = ranked.begin() + std::ssize(ranked) / 20;
    std::ranges::nth_element(ranked, limit, std::greater());
    std::vector<bool> is_odd(size());
    for (size_t i = 0; i < size(); ++i) is_odd[i] = scores[i] > *limit;
    return is_odd;
  }

  // For each sentence, log p(it | the minority) - log p(it | the rest), by naive Bayes.
  std::vector<double> minority_odds(const std::vector<bool>& is_minor) const {
    std::vector<double> odds(size());
    for (size_t part = 0; part < kParts; ++part) {
      const auto [rest, minority] = count_words_outside(part, is_minor);
      const auto by_word = sum_by_word(run_odds(count_runs(minority), count_runs(rest)));
      for (size_t i = part; i < size(); i += kParts) odds[i] = sum_of(i, by_word);
    }
    return odds;
  }

  // A topic has its own spellings too, but many of its words are also the rest's. A list of names
  // has few of those, but none that it repeats either.
  bool is_another_language(const std::vector<bool>& is_minor) const {
    std::array<double, 2> words{}, known{};
    double repeated = 0;
    for (size_t part = 0; part < kParts; ++part) {
      const auto [rest, minority] = count_words_outside(part, is_minor);
      for (size_t i = part; i < size(); i += kParts) {
        for (const int32_t word : sentences_[i]) {
          words[is_minor[i]] += 1;
          known[is_minor[i]] += 2 * rest[word] > minority[word] ? 1 : 0;
          repeated += is_minor[i] && minority[word] > 2 * rest[word] ? 1 : 0;
        }
      }
    }
    return known[1] * words[0] < 0.3 * known[0] * words[1] && repeated > 0.25 * words[1];
  }

 private:
  // Each part is judged by the others, or a sentence would stay wherever it was put.
  static constexpr size_t kParts = 4;

  struct Word {
    std::vector<int32_t> runs;
    int letters = 0;  // and a space
  };

  static Word spelt(std::string_view text, TextMap<int32_t>& numbers) {
    const std::string spaced = ' ' + to_nfc(to_case(text, LetterCase::lower)) + ' ';
    const std::vector<std::string_view> letters = split_characters(spaced);
    Word word{.letters = reading_length(text) + 1};
    for (size_t last = 1; last < letters.size(); ++last) {
      for (size_t first = std::max<size_t>(last, 2) - 2; first <= last; ++first) {
        int32_t& from_one = entry(numbers, spanning(letters[first], letters[last]));
        if (from_one == 0) from_one = static_cast<int32_t>(numbers.size());
        word.runs.push_back(from_one - 1);
      }
    }
    return word;
  }

  static std::vector<double> run_odds(std::vector<double> minority, std::span<const double> rest) {
    const double in_rest = std::accumulate(rest.begin(), rest.end(), 1.0);
    const double in_minority = std::accumulate(minority.begin(), minority.end(), 0.0);
    // The minority has little text, so it leans on the rest, as if it had this much of theirs.
    const double borrowed = 3000 + 0.1 * in_minority;
    for (size_t run = 0; run < rest.size(); ++run) {
      const double usual = (rest[run] + 0.5) / in_rest;
      const double own = (minority[run] + borrowed * usual) / (in_minority + borrowed);
      minority[run] = std::log(own / usual) / 3;  // each letter is in runs of three lengths
    }
    return minority;
  }

  // Those of the rest, and those of the minority.
  std::array<std::vector<double>, 2> count_words_outside(size_t part,
                                                         const std::vector<bool>& is_minor) const {
    std::array counts{std::vector<double>(words_.size()), std::vector<double>(words_.size())};
    for (size_t i = 0; i < size(); ++i) {
      if (i % kParts == part) continue;
      for (const int32_t word : sentences_[i]) ++counts[is_minor[i]][word];
    }
    return counts;
  }

  std::vector<double> count_runs(std::span<const double> word_counts) const {
    std::vector<double> counts(runs_);
    for (size_t word = 0; word < words_.size(); ++word) {
      if (word_counts[word] == 0) continue;
      for (const int32_t run : words_[word].runs) counts[run] += word_counts[word];
    }
    return counts;
  }

  std::vector<double> sum_by_word(std::span<const double> by_run) const {
    std::vector<double> sums(words_.size());
    for (size_t word = 0; word < words_.size(); ++word) {
      for (const int32_t run : words_[word].runs) sums[word] += by_run[run];
    }
    return sums;
  }

  double sum_of(size_t sentence, std::span<const double> by_word) const {
    double sum = 0;
    for (const int32_t word : sentences_[sentence]) sum += by_word[word];
    return sum;
  }

  std::vector<Word> words_;
  size_t runs_ = 0;
  std::vector<std::vector<int32_t>> sentences_;
  std::vector<int> letters_;
};

}  // namespace

std::vector<bool> find_other_scripts(std::span<const NumberedPair> pairs, int side,
                                     const WordIndex& index) {
  std::vector<UScriptCode> scripts;
  std::map<UScriptCode, size_t> users;
  for (const NumberedPair& pair : pairs) {
    std::map<UScriptCode, size_t> bytes{{USCRIPT_COMMON, 0}};
    for (const NumberedSentence::Word& word : pair.sides[side].words) {
      const std::string_view text = index.text_of(word.spelling);
      if (is_own_word(word)) bytes[script_of_word(text)] += text.size();
    }
    scripts.push_back(
        std::ranges::max_element(bytes, {}, [](auto& of) { return of.second; })->first);
    ++users[scripts.back()];
  }
  users.erase(USCRIPT_COMMON);
  size_t most = 0;
  for (const auto& [script, count] : users) most = std::max(most, count);
  std::vector<bool> found(pairs.size());
  for (size_t i = 0; i < pairs.size(); ++i)
    found[i] = scripts[i] != USCRIPT_COMMON && 4 * users[scripts[i]] < most;
  return found;
}

std::vector<bool> find_other_languages(std::span<const NumberedPair> pairs, int side,
                                       const WordIndex& index) {
  if (pairs.empty()) return {};
  constexpr int kRounds = 4;
  constexpr double kLeastOdds = 2, kMoreForEachLetter = 0.3;
  const SpeltSide spelt(pairs, side, index);
  std::vector<bool> is_minor = spelt.oddest();
  for (int round = 0; round < kRounds && std::ranges::count(is_minor, true) > 0; ++round) {
    const std::vector<double> odds = spelt.minority_odds(is_minor);
    for (size_t i = 0; i < odds.size(); ++i)
      is_minor[i] = odds[i] > kLeastOdds + kMoreForEachLetter * spelt.letters_in(i);
  }
  return spelt.is_another_language(is_minor) ? is_minor : std::vector<bool>(pairs.size());
}

}  // namespace regard
