#include "data/cleaning/sentences.h"

#include <algorithm>

#include "faithful/characters.h"

namespace regard {

NumberedSentence NumberedSentence::of(std::string_view text, Bitext& bitext) {
  constexpr size_t kMostWords = 300;
  const auto numbered = [&](const Atom& atom) {
    const int32_t spelling = bitext.number_of(atom.text), word = bitext.index().word_of(spelling);
    return Word{.spelling = spelling,
                .word = word,
                .stem = bitext.index().stem_of(word),
                .has_letters = atom.has_letters(),
                .is_mark = atom.is_mark(),
                .is_capitalised = atom.is_word() && case_of_word(atom.text) > WordCase::lower};
  };
  const std::vector<Atom> atoms = split_atoms(text);
  NumberedSentence sentence{.last = numbered(atoms.back()), .length = reading_length(text)};
  sentence.words.resize(std::min(atoms.size(), kMostWords));
  for (size_t i = 0; i < sentence.words.size(); ++i) sentence.words[i] = numbered(atoms[i]);
  return sentence;
}

NumberedPair NumberedPair::of(size_t row, const BySide<std::string_view>& texts, Bitext& bitext) {
  NumberedPair pair{
      row, {NumberedSentence::of(texts[0], bitext), NumberedSentence::of(texts[1], bitext)}};
  for (NumberedSentence::Word& e : pair.sides[kSourceSide].words) {
    for (NumberedSentence::Word& f : pair.sides[kTargetSide].words) {
      if (e.word == f.word) e.is_shared = f.is_shared = true;
    }
  }
  return pair;
}

}  // namespace regard
