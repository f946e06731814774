#include "serve/language_detector.h"

#include <algorithm>
#include <cmath>

#include "base/text_parts.h"
#include "faithful/inline_codes.h"

namespace regard::serve {
namespace {

// Calls visit(before, run) with the runs of one, two and three letters that end at each letter of a
// word, and at its end. `before` is the run without its last.
void for_each_run(std::string_view word, const auto& visit) {
  const std::string padded = "  " + std::string(word) + ' ';
  const std::vector<std::string_view> letters = split_characters(padded);
  for (size_t last = 2; last < letters.size(); ++last) {
    for (size_t order = 0; order < 3; ++order) {
      const std::string_view run = spanning(letters[last - order], letters[last]);
      visit(order, run.substr(0, run.size() - letters[last].size()), run);
    }
  }
}

// Which tokens each side has. Subwords are mostly shared, and then only the shortlist tells.
std::array<std::vector<Token>, 2> tokens_by_side(const ModelFile& model) {
  std::array<std::vector<Token>, 2> sides;
  const bool is_shared = model.source->save() == model.target->save();
  for (Token token = kSpecialTokens; token < model.source->size(); ++token) {
    const std::span<const Token> partners =
        is_shared ? model.shortlist.partners_of(token) : std::span<const Token>();
    if (!is_shared || (!partners.empty() && partners[0] != kEos)) sides[0].push_back(token);
    std::ranges::copy_if(partners, std::back_inserter(sides[1]), [&](Token partner) {
      return partner >= kSpecialTokens && partner < model.target->size();
    });
  }
  for (Token token = kSpecialTokens; token < model.target->size() && !is_shared; ++token)
    sides[1].push_back(token);
  std::ranges::sort(sides[1]);
  sides[1].erase(std::unique(sides[1].begin(), sides[1].end()), sides[1].end());
  return sides;
}

}  // namespace

void LanguageDetector::Profile::add(std::string_view text, bool is_rare) {
  constexpr double kRareWeight = 0.02;
  for (const Atom& atom : split_atoms(text)) {
    if (!atom.has_letters()) continue;
    const std::string word = to_case(atom.text, LetterCase::lower);
    const double weight = is_rare ? kRareWeight : 1;
    if (!words_.emplace(word, weight).second) continue;
    word_weight_ += weight;
    for_each_run(word, [&](size_t /*order*/, std::string_view before, std::string_view run) {
      ++entry(runs_, run);
      ++runs_[std::string(before) + '\n'];
    });
  }
}

double LanguageDetector::Profile::count(std::string_view letters) const {
  const auto found = runs_.find(letters);
  return found != runs_.end() ? found->second : 0;
}

// Half of the words are known ones, and the others are spelt by trigrams with a Dirichlet prior.
double LanguageDetector::Profile::log_probability(std::string_view word) const {
  constexpr double kUnseenLetter = 1e-3, kPrior = 10;
  double spelt = 0, probability = 0;
  for_each_run(word, [&](size_t order, std::string_view before, std::string_view run) {
    probability = (count(run) + kPrior * (order == 0 ? kUnseenLetter : probability)) /
                  (count(std::string(before) + '\n') + kPrior);
    if (order == 2) spelt += std::log(probability);
  });
  const auto known = words_.find(word);
  return known != words_.end() ? std::log(known->second / word_weight_ + std::exp(spelt)) : spelt;
}

void LanguageDetector::learn(const ModelFile& model, const std::string& source,
                             const std::string& target) {
  const std::array<std::vector<Token>, 2> tokens = tokens_by_side(model);
  for (const size_t side : {0, 1}) {
    if ((side == 0 ? source : target).empty()) continue;
    Profile& profile = profiles_[side == 0 ? source : target];
    const WordList none;
    const WordList& words = !model.masker ? none
                            : side == 0   ? model.masker->conventions().source_words
                                          : model.masker->conventions().target_words;
    for (size_t row = 0; row < words.table().size(); ++row)
      profile.add(words.at(row).key, words.at(row).is_rare);
    // A list of words has none of a script that is written without spaces.
    const Tokenizer& tokenizer = side == 0 ? *model.source : *model.target;
    for (const Token token : tokens.at(side)) {
      const std::string text = to_valid_utf8(tokenizer.surface(tokenizer.piece(token)));
      const std::vector<Atom> atoms = split_atoms(text);
      const bool is_unspaced = !atoms.empty() && atoms[0].kind == Atom::Kind::unspaced_letter;
      if (!tokenizer.is_unk_or_byte(token) && (words.empty() || is_unspaced))
        profile.add(text, false);
    }
  }
}

std::vector<DetectedLanguage> LanguageDetector::detect(std::span<const std::string> texts) const {
  constexpr size_t kMostWords = 300, kMostBytes = 20'000;
  std::vector<std::string> words;
  for (size_t i = 0; i < texts.size() && words.size() < kMostWords; ++i) {
    const std::string text = to_nfc(cut_at_character(texts[i], kMostBytes));
    for (const std::string_view slot : split_slots(text)) {
      if (has_only_letters(slot) && words.size() < kMostWords)
        words.push_back(to_case(slot, LetterCase::lower));
    }
  }
  std::vector<std::pair<double, DetectedLanguage>> scored;
  for (const auto& [code, profile] : profiles_) {
    double score = 0, known = 0, letters = 0;
    for (const std::string& word : words) {
      score += profile.log_probability(word);
      letters += static_cast<double>(word.size());
      known += profile.knows(word) ? static_cast<double>(word.size()) : 0;
    }
    scored.emplace_back(score, DetectedLanguage{code, 100 * known / std::max(letters, 1.0)});
  }
  std::ranges::stable_sort(scored, std::greater(), [](const auto& one) { return one.first; });
  // The chance among these languages, times the share of the text whose words are known.
  double total = 0;
  for (const auto& one : scored) total += std::exp(one.first - scored[0].first);
  std::vector<DetectedLanguage> found;
  found.reserve(scored.size());
  for (const auto& [score, language] : scored)
    found.push_back({language.code,
                     std::round(language.confidence * std::exp(score - scored[0].first) / total)});
  return found;
}

}  // namespace regard::serve
