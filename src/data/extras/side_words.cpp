#include "data/extras/side_words.h"

#include "base/unicode.h"
#include "faithful/characters.h"

namespace regard {
namespace {

void for_each_word(std::string_view text, const auto& visit) {
  const std::string lower = to_case(text, LetterCase::lower);
  for (const Atom& atom : split_atoms(lower)) {
    if (atom.has_letters()) visit(atom.text);
  }
}

}  // namespace

SideWords::SideWords(const TextCorpus& pairs) {
  constexpr size_t kEnough = 20'000;
  const TextCorpus sample = pairs.sample(kEnough);
  for (size_t i = 0; i < sample.size(); ++i) {
    for_each_word(sample.source(i), [&](std::string_view word) { ++entry(words_, word).source; });
    for_each_word(sample.target(i), [&](std::string_view word) { ++entry(words_, word).target; });
  }
}

// A word may stray to the other side now and then.
SideWords::Votes SideWords::count(std::string_view text) const {
  constexpr int kLead = 10;
  Votes votes;
  for_each_word(text, [&](std::string_view word) {
    const auto found = words_.find(word);
    if (found == words_.end()) return;
    const auto [source, target] = found->second;
    votes.add({source > kLead * target ? 1 : 0, target > kLead * source ? 1 : 0});
  });
  return votes;
}

}  // namespace regard
