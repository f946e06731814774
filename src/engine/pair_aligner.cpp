#include "engine/pair_aligner.h"

#include "align/posterior.h"
#include "align/small_jumps.h"
#include "base/fail.h"

namespace regard {
namespace {

void check_threshold(const AlignerSettings& settings) {
  if (!takes_mean(settings.combine) || settings.threshold != 0) return;
  refuse("with --threshold 0 the mean would link every word to every other; raise it");
}

}  // namespace

void AlignerSettings::declare(SettingList& list) {
  list.group("Alignment");
  units.declare(list);
  declare_alignment_offset(list, method.offset);
  list.add("posterior", method.posterior,
           "Weigh the attention by how well each source word predicts the word that came; "
           "slower, and far more accurate unless the model has foresight")
      .over_http();
  list.add("small-jumps", small_jumps, "Prefer links that are near their neighbours'").over_http();
  list.add("combine", combine,
           {"geometric-mean", "mean", "intersection", "grow-diagonal", "grow-diagonal-final-and",
            "union"},
           "How two directions become one: by their mean attention, or from their best links");
  list.add("threshold", threshold, {0, 1},
           "The weight that a link needs; the default suits the way that links are found")
      .over_http();
  list.add("max-input-length", max_input_length, {1, kMostTokens},
           "A pair with more tokens, or with no model more words, on a side gets a warning and no "
           "links; by default as many as in translating");
  list.add("batch-size", batch_size, {1, 10000}, "Pairs aligned together");
}

void AlignerSettings::settle(SettingList& list, const ModelFile& model, bool two_way) const {
  if (!two_way && list.is_given(combine)) {
    refuse("name the other direction to --combine with --reverse-model FILE");
  }
  // Foresight is as good as these, and unguided models keep what their users have had.
  if (model.is_guided() && !model.settings.foresight &&
      method.offset == AlignmentOffset::automatic) {
    list.set(method.posterior, true, Origin::model);
    list.set(small_jumps, method.posterior, Origin::model);
  }
  if (method.posterior) check_posterior_offset(method.offset);
  if (two_way) check_threshold(*this);
}

void AlignerSettings::settle_without_model(SettingList& list) const {
  for (const Setting* setting :
       {&list[method.offset], &list[method.posterior], &list[small_jumps], &list[batch_size]}) {
    if (setting->origin < Origin::file) continue;
    refuse("--{} is for aligning by a model; add --model FILE, or leave it out",
           setting->info.name);
  }
  check_threshold(*this);
}

// These were chosen on the trial sentences of the Hansards.
double AlignerSettings::threshold_for(LinkWeights weights, bool two_way) const {
  if (threshold >= 0) return threshold;
  const bool is_learnt = weights == LinkWeights::learnt;
  if (!two_way && small_jumps) return 0.5;
  if (weights == LinkWeights::foresight && (!two_way || combine != Combination::geometric_mean))
    return kForesightThreshold;
  if (!two_way) return weights == LinkWeights::posterior ? kPosteriorThreshold : 0;
  if (combine == Combination::geometric_mean) return is_learnt ? 0.45 : 0.25;
  if (combine != Combination::mean) return is_learnt ? 0.5 : 0;
  return is_learnt ? 0.5 : weights == LinkWeights::posterior ? 0.4 : 0.2;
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
    there[i] = tokenize_pair(model, pairs[i], units, most_tokens);
    if (reverse != nullptr) {
      back[i] = tokenize_pair(*reverse, {{target, source.tags}, source.text},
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

  const bool foresees =
      model.settings.foresight || (reverse != nullptr && reverse->settings.foresight);
  const LinkWeights plain = foresees ? LinkWeights::foresight : LinkWeights::attention;
  const double threshold = settings.threshold_for(
      settings.method.posterior ? LinkWeights::posterior : plain, reverse != nullptr);
  const auto weigh = [&](const ModelFile& by, std::span<const TokenizedPair> read) {
    auto found = find_attention(backend, *by.network, read, settings.method, settings.batch_size);
    for (size_t i = 0; settings.small_jumps && i < read.size(); ++i)
      found[i] = prefer_small_jumps(found[i], read[i].source_units.units);
    return found;
  };
  std::vector<UnitAttention> onward = weigh(model, there), returning;
  if (reverse != nullptr) returning = weigh(*reverse, back);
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
