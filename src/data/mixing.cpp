#include "data/mixing.h"

#include <algorithm>
#include <array>

namespace regard {

void mix_parts(Corpus& corpus) {
  constexpr double kLeastGivenShare = 1.0 / 3;  // beside back-translations
  constexpr double kMostEntries = 1.0 / 8;      // of a lexicon, for each sentence
  using enum CorpusLabel::Kind;
  struct Total {
    double pairs = 0, weight = 0, wanted = 0;
  };
  std::array<Total, 3> totals;
  const auto of = [&](CorpusLabel::Kind kind) -> Total& {
    return totals.at(static_cast<size_t>(kind));
  };
  for (size_t p = 0; p < corpus.parts.size(); ++p) {
    const CorpusLabel& label = corpus.parts[p].label;
    const auto pairs = static_cast<double>(corpus.size_of_part(p));
    of(label.kind).pairs += pairs;
    of(label.kind).weight += pairs * label.weight;
  }
  const double sentences = of(given).pairs + of(back_translated).pairs;
  of(given).wanted = std::max(of(given).pairs, kLeastGivenShare * sentences);
  of(back_translated).wanted = sentences - of(given).wanted;
  of(lexicon).wanted = std::min(of(lexicon).pairs, std::max(1.0, kMostEntries * sentences));
  for (Corpus::Part& part : corpus.parts) {
    const Total& total = of(part.label.kind);
    if (total.weight > 0) part.label.weight *= total.wanted / total.weight;
  }
}

}  // namespace regard
