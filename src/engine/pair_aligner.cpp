#include "engine/pair_aligner.h"

#include "align/posterior.h"
#include "base/fail.h"

namespace regard {
namespace {

// These were chosen on the trial sentences of the Hansards.
double usual_threshold(bool two_way, Combination combine, bool posterior) {
  if (!two_way) return posterior ? kPosteriorThreshold : 0;
  if (combine == Combination::mean) return posterior ? 0.4 : 0.2;
  return combine == Combination::geometric_mean ? 0.25 : 0;
}

}  // namespace

void AlignerSettings::declare(SettingList& list) {
  list.group("Alignment");
  units.declare(list);
  declare_alignment_offset(list, method.offset);
  list.add("posterior", method.posterior,
           "Weigh the attention by how well each source word predicts the word that came; "
           "slower, and far more accurate")
      .over_http();
  list.add("combine", combine,
           {"geometric-mean", "mean", "intersection", "grow-diagonal", "grow-diagonal-final-and",
            "union"},
           "How two directions become one: by their mean attention, or from their best links");
  list.add("threshold", threshold, {0, 1},
           "The weight that a link needs; by default 0.25 for the geometric mean, 0.2 for the mean "
           "(0.4 by the posterior), and otherwise 0 (0.35 by the posterior in one direction)")
      .over_http();
  list.add("max-input-length", max_input_length, {1, kMostTokens},
           "A pair with more tokens on a side gets a warning and no links; by default as many "
           "as in translating");
  list.add("batch-size", batch_size, {1, 10000}, "Pairs aligned together");
}

void AlignerSettings::check(const SettingList& list, bool two_way) const {
  if (!two_way && list.is_given(combine)) {
    refuse("name the other direction to --combine with --reverse-model FILE");
  }
  if (method.posterior) check_posterior_offset(method.offset);
  if (two_way && takes_mean(combine) && threshold == 0) {
    refuse("with --threshold 0 the mean would link every word to every other; raise it");
  }
}

std::vector<AlignedPair> align_pairs(Backend& backend, const ModelFile& model,
                                     const ModelFile* reverse, std::span<const InputPair> pairs,
                                     const AlignerSettings& settings) {
  const int most_tokens =
      settings.max_input_length > 0 ? settings.max_input_length : model.search.max_input_length;
  const auto is_too_long = [&](const TokenizedPair& pair) {
    return pair.source.was_cut || std::ssize(pair.target) > most_tokens;
  };
  const Units units = settings.units;

  std::vector<AlignedPair> aligned(pairs.size());
  std::vector<TokenizedPair> there(pairs.size()), back(pairs.size());
  for (size_t i = 0; i < pairs.size(); ++i) {
    const auto& [source, target] = pairs[i];
    there[i] = tokenize_pair(model.codec(), pairs[i], units, most_tokens);
    if (reverse != nullptr) {
      back[i] = tokenize_pair(reverse->codec(), {{target, source.tags}, source.text},
                              {units.target, units.source}, most_tokens);
    }
    if (is_too_long(there[i]) || is_too_long(back[i])) {
      there[i] = back[i] = {};
      aligned[i].warnings.push_back({WarningCode::pair_too_long, most_tokens});
    }
    check_vocabulary(there[i].source, model, aligned[i].warnings);
    aligned[i].source_units = there[i].source_units.units;
    aligned[i].source_tokens = there[i].source_units.tokens.size();
  }

  const double threshold =
      settings.threshold >= 0
          ? settings.threshold
          : usual_threshold(reverse != nullptr, settings.combine, settings.method.posterior);
  auto onward =
      find_attention(backend, *model.network, there, settings.method, settings.batch_size);
  std::vector<UnitAttention> returning;
  if (reverse != nullptr)
    returning =
        find_attention(backend, *reverse->network, back, settings.method, settings.batch_size);
  for (size_t i = 0; i < pairs.size(); ++i) {
    Alignment& alignment = aligned[i].value;
    alignment.links = reverse != nullptr
                          ? combine_links(onward[i], returning[i], settings.combine, threshold)
                          : best_links(onward[i], threshold);
    alignment.attention = std::move(onward[i]);
    if (reverse != nullptr) alignment.reverse_attention = std::move(returning[i]);
  }
  return aligned;
}

}  // namespace regard
