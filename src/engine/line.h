#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/translator.h"
#include "faithful/checks.h"

namespace regard {

// A line in the parts that are answered one by one: its sentences, and the markup around them.
struct Line {
  struct Part {
    size_t start = 0, size = 0;  // in the line's text
    bool is_markup = false;
    std::string prefix;
    std::optional<MaskedText> masked;
    std::optional<std::string> known_output;  // if it needs no search
    bool is_remembered = false;
    UnitAttention known_attention;  // of that answer, if its markup needs any
    Translation translation;
  };

  std::string_view text_of(const Part& part) const {
    return std::string_view(text).substr(part.start, part.size);
  }

  Input input;
  std::string text;  // the input's, perhaps without its invisible characters
  std::vector<Part> parts;
  Findings findings;
};

// In one part, which the network reads as it is.
Line whole_line(const Input& input);
// In sentences, which it reads as they are.
Line line_of_sentences(const Input& input, const std::string& language);
using TextTest = std::function<bool(std::string_view)>;

// In words, which a model of words reads one by one, and what stays between them. `spells` says
// whether the model knows a character.
// A word that `is_known` stays whole, whatever marks it has.
Line line_of_words(const Input& input, const TextTest& spells, const TextTest& is_known);
// In groups of up to `most_sentences`, each of which is masked and has its share of the prefix.
Line masked_line(const Input& input, const Masker& masker, const MaskOptions& options,
                 int most_sentences);

// One answer for the line, from those of its parts, which it uses up.
Translation join_parts(Line& line, const Translator& translator);

// The pair's sentences, if its sides have as many, and otherwise the pair. Those that a search
// would not see are left out.
std::vector<std::pair<std::string, std::string>> split_pair(const InputPair& pair,
                                                            const Masker& masker);

}  // namespace regard
