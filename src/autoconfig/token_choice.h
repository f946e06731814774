#pragma once

#include <string>

#include "data/survey.h"
#include "tokenize/tokenizer.h"

namespace regard {

struct TokenChoice {
  TokenKind kind = TokenKind::subword;
  std::string reason;
};

struct TokenChoices {
  TokenChoice source, target;
};

// Whether a target follows its source from left to right, as a word's form or its sounds do.
bool keeps_order(const Survey& survey);

TokenChoices choose_tokens(const Survey& survey);

// Whether lines are sentences, as against words, names or strings of symbols.
bool holds_sentences(const SideSurvey& side);
// Whether pairs are words with their forms, sounds or meanings, and not running text.
bool is_word_list(const Survey& survey);
// Whether the targets are mostly spelt with their sources' letters, as in inflection.
bool copies_letters(const Survey& survey);
// Whether names and numbers pass through unchanged.
bool copies_words(const Survey& survey);

// About how many tokens of this kind a line has.
double tokens_in_line(const SideSurvey& side, TokenKind kind);

}  // namespace regard
