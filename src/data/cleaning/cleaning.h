#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "data/text_corpus.h"
#include "regard/listener.h"
#include "tensor/backend.h"

namespace regard {

// Why a pair is better left out. A pair gets the first that holds.
enum class Flaw {
  none,
  empty,
  repeated,
  untranslated,
  wrong_script,
  wrong_language,
  not_a_translation,
  target_cut,
  source_cut,
  numbers_differ,
};

// As users see it, such as "not a translation".
std::string_view reason_for(Flaw flaw);

// With fewer pairs, only the plain flaws are found: no word is seen often enough to judge by.
constexpr size_t kFewestPairsToJudge = 200;

struct Cleaning {
  std::vector<Flaw> flaws;          // for each pair
  bool has_judged_meaning = false;  // as it had enough pairs
  double link_seconds = 0;          // of the whole time, that of learning the links

  size_t count(Flaw flaw) const;
  // Such as "12 not a translation, 3 repeated", the commonest first.
  std::string summary() const;
};

// Judges pairs of sentences by each other, with no model and no knowledge of their languages.
// `workers` may be null, and do not change the result.
Cleaning clean_pairs(const TextCorpus& text, const Workers* workers, Listener& listener);

}  // namespace regard
