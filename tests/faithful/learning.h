#pragma once

#include <fmt/format.h>

#include <string>
#include <utility>
#include <vector>

#include "data/word_translations.h"
#include "faithful/masker.h"

namespace regard::testing {

using TextPairs = std::vector<std::pair<std::string, std::string>>;

// Enough of each for its words to be common.
inline TextPairs everyday_pairs() {
  TextPairs pairs;
  for (int i = 0; i < 30; ++i) {
    pairs.insert(pairs.end(), {{"A man sees the dog.", "Ein Mann sieht den Hund."},
                               {"The dog runs, quickly!", "Der Hund rennt, schnell!"},
                               {"The woman's baker jumps.", "Der Bäcker der Frau springt."},
                               {"A woman sees the man.", "Eine Frau sieht den Mann."},
                               {"I say \"five foxes lazily pack jugs\".", "Ich sage „nichts“."}});
  }
  return pairs;
}

// With those pairs too. It has been saved and loaded.
inline Masker masker_of(const TextPairs& more = {}, int times = 1) {
  const ForEachTextPair pairs = [&](const auto& visit) {
    for (const auto& [source, target] : everyday_pairs()) visit(source, target);
    for (int i = 0; i < times; ++i) {
      for (const auto& [source, target] : more) visit(source, target);
    }
  };
  Conventions learnt = learn_conventions(pairs, {});
  learn_word_translations(learnt, pairs);
  return Masker(Conventions::load(learnt.save()));
}

// Each stand-in becomes what an output is to have for it, in ⟦ and ⟧.
inline std::string shown(const MaskedText& masked) {
  std::string text = masked.text;
  for (size_t at = 0; (at = find_stand_in(text)) != text.npos;) {
    const StandIn found = leading_stand_in(std::string_view(text).substr(at)).value_or(StandIn{});
    text.replace(at, kStandInBytes,
                 found.kind == SpanKind::term_end
                     ? "|"
                     : fmt::format("⟦{}⟧", masked.spans[found.index].written));
  }
  return text;
}

}  // namespace regard::testing
