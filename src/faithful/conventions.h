#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "faithful/numbers.h"
#include "faithful/spans.h"
#include "faithful/word_list.h"

namespace regard {

using TextSet = std::set<std::string, std::less<>>;

// What the training pairs show of their two languages, beside what a network learns.
struct Conventions {
  WordList source_words, target_words;
  TextSet characters;                 // the source's letters, and its common marks
  std::vector<std::string> patterns;  // of --protect

  // Spans that targets do not keep, and that are left to the network: whole classes, as named by
  // class_of(), and single texts. For a number, the value is how its word begins.
  TextSet changed_classes;
  std::map<std::string, std::string, std::less<>> changed_texts;
  TextSet counted;         // what follows such a number where it is written out, as "dogs" may
  TextSet number_endings;  // that the network has learnt, as "th" may be
  NumberFormat numbers;
  std::vector<std::string>
      quotation_marks;  // the targets' opening and closing one, if they have any

  // Whether targets keep rare words with a capital: those like no other word, and those like one.
  bool keeps_names = true, keeps_wordlike_names = true;
  bool capitalizes = false;    // a target starts with a capital, unless its source starts small
  bool keeps_capitals = true;  // a source in capitals has a target in capitals

  int most_sentences = 1;       // that the network is given at once, or 0 for a whole line
  double length_ratio = 1;      // of the target to the source, by reading_length()
  TextSet repeats;              // that targets have of their own, as find_repeats() gives them
  bool repeats_freely = false;  // the language doubles words, so only a third time is a fault

  // `text` is that which the span is in.
  bool is_changed(const Span& span, std::string_view text) const;
  // How a number's word begins, if it is one of a few that targets write out.
  std::optional<std::string_view> word_for(const Span& span) const;

  std::string save() const;
  // Refuses bytes that save() cannot have given.
  static Conventions load(std::string_view bytes);
  // For a model that was trained with none.
  static Conventions assumed(const std::string& source_language,
                             const std::string& target_language);
};

std::string class_of(const Span& span);
// The first atom of `text` after one of its spans, or an empty one.
Atom atom_after(const Span& span, std::string_view text);

// Visits every training pair.
using ForEachTextPair =
    std::function<void(const std::function<void(std::string_view, std::string_view)>&)>;

// `earlier` has the languages and the patterns. If it is that of a model to fine-tune, it has words
// too, which keep what was learnt of them.
Conventions learn_conventions(const ForEachTextPair& pairs, const Conventions& earlier);

}  // namespace regard
