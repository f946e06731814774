#include "autoconfig/token_choice.h"

#include <fmt/format.h>

#include <algorithm>

namespace regard {
namespace {

// Phones and the like: short, and from a small inventory. A small sample sees many of them only
// once, so very short ones need not recur.
bool holds_symbols(const SideSurvey& side) {
  return side.words >= 2 && side.distinct_words <= 1000 &&
         (side.word_length() <= 2 || (side.word_length() <= 3.5 && side.lone_words < 0.02));
}

TokenChoice choose_characters(const SideSurvey& side, const std::string& reason) {
  if (2 * side.decomposed_alphabet > side.alphabet) return {TokenKind::character, reason};
  return {TokenKind::decomposed, fmt::format("{}, and their {} characters come apart into {}",
                                             reason, side.alphabet, side.decomposed_alphabet)};
}

TokenChoice choose_side(const SideSurvey& side) {
  if (holds_symbols(side)) {
    return {TokenKind::word,
            fmt::format("they are strings of {} spaced symbols", side.distinct_words)};
  }
  if (holds_sentences(side)) {
    return {TokenKind::subword,
            fmt::format("they are {} {:.0f} characters on average",
                        side.words >= 3 ? "sentences, of" : "long, at", side.characters)};
  }
  return choose_characters(
      side, fmt::format("they are short, at {:.0f} characters on average", side.characters));
}

}  // namespace

bool holds_sentences(const SideSurvey& side) {
  return !holds_symbols(side) && side.characters > (side.words >= 3 ? 15 : 40);
}

bool is_word_list(const Survey& survey) {
  const auto holds_words = [](const SideSurvey& side) {
    return holds_symbols(side) || (side.words < 1.5 && !holds_sentences(side));
  };
  return survey.pairs > 0 && holds_words(survey.source) && holds_words(survey.target);
}

bool copies_letters(const Survey& survey) { return survey.copied_letters >= 0.75; }

bool copies_words(const Survey& survey) { return survey.copied_rare_words >= 0.05; }

bool keeps_order(const Survey& survey) {
  if (copies_letters(survey)) return survey.same_order >= 0.4;
  return survey.same_start >= 0.25 && survey.same_length >= 0.6;
}

TokenChoices choose_tokens(const Survey& survey) {
  TokenChoices choices{choose_side(survey.source), choose_side(survey.target)};
  const TokenKind source = choices.source.kind;
  const bool spelt = source == TokenKind::character || source == TokenKind::decomposed;
  if (spelt && choices.target.kind != TokenKind::word && copies_letters(survey)) {
    choices.target = {source, "they are spelt with their sources' letters"};
  }
  // Phrases may be just too short on one side to count as sentences.
  const auto follow = [](TokenChoice& own, const SideSurvey& side, const TokenChoice& other) {
    if (own.kind == TokenKind::character && side.words >= 2 && other.kind == TokenKind::subword)
      own = {TokenKind::subword, "they are phrases, and the other side has sentences"};
  };
  follow(choices.source, survey.source, choices.target);
  follow(choices.target, survey.target, choices.source);
  return choices;
}

double tokens_in_line(const SideSurvey& side, TokenKind kind) {
  switch (kind) {
    case TokenKind::word:
      return side.words;
    case TokenKind::character:
      return side.characters;
    case TokenKind::decomposed:
      return side.characters * (side.alphabet > side.decomposed_alphabet ? 2 : 1);
    case TokenKind::subword:
      break;
  }
  return std::max(1.2 * side.words, side.characters / 4.5);
}

}  // namespace regard
