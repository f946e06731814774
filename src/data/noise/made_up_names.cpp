#include "data/noise/made_up_names.h"

#include <algorithm>

#include "base/unicode.h"
#include "tokenize/subwords.h"

namespace regard {
namespace {

constexpr int kFewestLetters = 3;  // shorter words are mostly shared by chance
constexpr int kLongestPiece = 3;
constexpr int kMostContinuations = 7;

}  // namespace

MadeUpNames::MadeUpNames(const Tokenizer& subwords) : shapes_(subwords.size()) {
  for (Token token = kSpecialTokens; token < subwords.size(); ++token) {
    std::string text = subwords.piece(token);
    const bool starts_word = text.starts_with(kSpaceSymbol);
    if (starts_word) text.erase(0, kSpaceSymbol.size());
    if (!has_only_letters(text)) continue;
    const Shape& shape = shapes_[token] = {static_cast<int>(split_characters(text).size()),
                                           starts_word, to_case(text, LetterCase::lower) != text};
    if (shape.letters == 0 || shape.letters > kLongestPiece) continue;
    if (starts_word) {
      beginnings_[shape.has_capital ? 1 : 0].push_back(token);
    } else if (!shape.has_capital) {
      continuations_.push_back(token);
    }
  }
}

void MadeUpNames::rename(std::vector<Token>& source, std::vector<Token>& target,
                         Random random) const {
  const std::vector<Word> target_words = words_in(target);
  std::vector<Word> shared = words_in(source);
  std::erase_if(shared, [&](Word word) {
    return std::ranges::none_of(target_words,
                                [&](Word other) { return std::ranges::equal(word, other); });
  });
  if (shared.empty()) return;
  const Word chosen = shared[random.below(shared.size())];
  const std::vector<Token> old(chosen.begin(), chosen.end());
  const std::vector<Token> name = make_up(shape_of(old.front()).has_capital, random.at("name"));
  if (name.empty()) return;

  for (std::vector<Token>* line : {&source, &target}) {
    std::vector<Token> renamed;
    std::span<const Token> rest = *line;
    for (const Word word : words_in(*line)) {
      if (!std::ranges::equal(word, old)) continue;
      renamed.insert(renamed.end(), rest.data(), word.data());
      renamed.insert(renamed.end(), name.begin(), name.end());
      rest = rest.subspan(word.data() + word.size() - rest.data());
    }
    renamed.insert(renamed.end(), rest.begin(), rest.end());
    *line = std::move(renamed);
  }
}

MadeUpNames::Shape MadeUpNames::shape_of(Token token) const {
  return token < std::ssize(shapes_) ? shapes_[token] : Shape{};
}

std::vector<MadeUpNames::Word> MadeUpNames::words_in(std::span<const Token> line) const {
  std::vector<Word> words;
  for (size_t first = 0, end = 1; first < line.size(); first = end++) {
    if (!shape_of(line[first]).starts_word) continue;
    int letters = shape_of(line[first]).letters;
    for (; end < line.size(); ++end) {
      const Shape next = shape_of(line[end]);
      if (next.letters == 0 || next.starts_word) break;
      letters += next.letters;
    }
    if (letters >= kFewestLetters) words.push_back(line.subspan(first, end - first));
  }
  return words;
}

std::vector<Token> MadeUpNames::make_up(bool capital, Random random) const {
  const std::vector<Token>& beginnings = beginnings_[capital ? 1 : 0];
  if (beginnings.empty() || continuations_.empty()) return {};
  // Subwords are numbered from the commonest, and common ones should come up more often.
  const auto draw = [&](const std::vector<Token>& pieces) {
    return pieces[random.below(1 + random.below(pieces.size()))];
  };
  std::vector<Token> name{draw(beginnings)};
  for (size_t more = 1 + random.below(kMostContinuations); more > 0; --more) {
    name.push_back(draw(continuations_));
  }
  return name;
}

}  // namespace regard
