#include "data/word_translations.h"

#include <algorithm>

#include "align/hmm/hmm_aligner.h"
#include "base/random.h"
#include "base/text_map.h"

namespace regard {
namespace {

constexpr double kSampleCells = 60e6;  // some 200,000 short pairs
constexpr size_t kMostAtoms = 200;

// Every pass over the pairs draws the same ones.
class AtomSample {
 public:
  using Atoms = BySide<std::vector<Atom>>;

  explicit AtomSample(const ForEachTextPair& pairs) : pairs_(pairs) {
    pairs([&](std::string_view source, std::string_view target) {
      constexpr double kAtomBytes = 5;
      const auto atoms = [](std::string_view text) {
        return std::min<double>(static_cast<double>(text.size()) / kAtomBytes, kMostAtoms);
      };
      cells_ += atoms(source) * atoms(target);
    });
  }

  void for_each(const auto& visit) const {
    uint64_t index = 0;
    pairs_([&](std::string_view source, std::string_view target) {
      if (Random(index++).uniform() * cells_ >= kSampleCells) return;
      const std::array texts{without_invisibles(source), without_invisibles(target)};
      const Atoms atoms{split_atoms(texts[kSourceSide]), split_atoms(texts[kTargetSide])};
      const auto fits = [](const auto& side) { return !side.empty() && side.size() <= kMostAtoms; };
      if (std::ranges::all_of(atoms, fits)) visit(atoms);
    });
  }

 private:
  const ForEachTextPair& pairs_;
  double cells_ = 0;
};

BySide<std::vector<int32_t>> numbers_of(const AtomSample::Atoms& atoms, Bitext& bitext) {
  BySide<std::vector<int32_t>> numbers;
  for (const int side : {kSourceSide, kTargetSide}) {
    for (const Atom& atom : atoms[side]) numbers[side].push_back(bitext.number_of(atom.text));
  }
  return numbers;
}

// The target's word that is linked to this one alone, in the case that it has inside a sentence.
std::string partner_of(int source, const Links& links, const std::vector<Atom>& target,
                       const WordList& words) {
  constexpr int kShortestPartner = 3;
  if (std::ranges::count(links, source, &Link::source) != 1) return "";
  const int t = std::ranges::find(links, source, &Link::source)->target;
  const std::string_view typed = target[t].text;
  const std::optional<KnownWord> known = words.find(words.key_of(typed));
  if (!known || count_characters(typed) < kShortestPartner ||
      std::ranges::count(links, t, &Link::target) != 1) {
    return "";
  }
  return std::string(known->has_two_cases && !begins_sentence(target, t) ? typed : known->form);
}

}  // namespace

void learn_word_translations(Conventions& conventions, const ForEachTextPair& pairs,
                             const WordList& known_before, const Workers* workers) {
  constexpr double kLeastWeight = 0.45;
  constexpr int64_t kPairsToAWord = 2000;
  constexpr int64_t kEnoughVotes = 20;
  const AtomSample sample(pairs);
  Bitext bitext;
  sample.for_each([&](const AtomSample::Atoms& atoms) {
    const auto [source, target] = numbers_of(atoms, bitext);
    bitext.add(source, target);
  });
  if (bitext.size() == 0) return;
  const HmmAligner aligner(bitext, workers);

  const WordList& words = conventions.source_words;
  TextMap<int64_t> counts;
  TextMap<std::vector<std::string>> partners;  // of each time that a word occurs
  sample.for_each([&](const AtomSample::Atoms& atoms) {
    std::optional<Links> links;
    for (int s = 0; s < std::ssize(atoms[kSourceSide]); ++s) {
      const std::optional<KnownWord> known = words.find(words.key_of(atoms[kSourceSide][s].text));
      if (!known || known->passes || count_characters(known->key) < 3) continue;
      if (++entry(counts, known->key) > kEnoughVotes) continue;
      if (!links) {
        const auto [source, target] = numbers_of(atoms, bitext);
        aligner.align(std::array{Bitext::Pair{.spellings = {source, target}}},
                      [&](size_t /*pair*/, const HmmAligner::Posteriors& posteriors) {
                        links = combine_links(posteriors[kTargetSide], posteriors[kSourceSide],
                                              Combination::geometric_mean, kLeastWeight);
                      });
      }
      // "Saint-Jacques" says nothing of Jacques.
      const bool is_part =
          s > 0 && atoms[kSourceSide][s - 1].text == "-" && known->form != known->key;
      entry(partners, known->key)
          .push_back(is_part ? ""
                             : partner_of(s, links.value_or(Links()), atoms[kTargetSide],
                                          conventions.target_words));
    }
  });

  std::string table;
  for (size_t row = 0; row < words.table().size(); ++row) {
    KnownWord word = words.at(row);
    if (const auto found = partners.find(word.key); found != partners.end()) {
      const std::vector<std::string>& all = found->second;
      const auto votes = [&](const std::string& partner) {
        return partner.empty() ? 0 : std::ranges::count(all, partner);
      };
      const std::string& best = *std::ranges::max_element(all, {}, votes);
      if (2 * votes(best) >= std::ssize(all)) word.translation = best;
      // A larger corpus is gone over fewer times. Such a word is looked up if it hardly varies.
      const bool is_uncommon = kPairsToAWord * entry(counts, word.key) <= bitext.size();
      word.is_rare = word.is_rare || (is_uncommon && !known_before.find(word.key) &&
                                      4 * votes(best) >= 3 * std::ssize(all));
    }
    table += word.line();
  }
  conventions.source_words = {SortedTable(std::move(table)), words.language()};
}

}  // namespace regard
