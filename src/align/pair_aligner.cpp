#include "align/pair_aligner.h"

#include "base/fail.h"

namespace regard {
namespace {

// These were chosen on the trial sentences of the Hansards.
double usual_threshold(bool two_way, Combination combine, bool posterior) {
  if (!two_way) return posterior ? 0.35 : 0;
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
           "slower, and far more accurate");
  list.add("combine", combine,
           {"geometric-mean", "mean", "intersection", "grow-diagonal", "grow-diagonal-final-and",
            "union"},
           "How two directions become one: by their mean attention, or from their best links");
  list.add("threshold", threshold, {0, 1},
           "The weight that a link needs; by default 0.25 for the geometric mean, 0.2 for the mean "
           "(0.4 with --posterior), and otherwise 0 (0.35 with --posterior in one direction)");
  list.add("max-input-length", max_input_length, {1, kMostTokens},
           "A pair with more tokens on a side gets a warning and no links; by default as many "
           "as in translating");
  list.add("batch-size", batch_size, {1, 10000}, "Pairs aligned together");
}

void AlignerSettings::reconcile(const Options& chosen, bool two_way) {
  if (!two_way && chosen.contains("combine")) {
    refuse("name the other direction to --combine with --reverse-model FILE");
  }
  if (method.posterior && method.offset == AlignmentOffset::next_step) {
    refuse("--posterior weighs the step that predicts a word; leave out --alignment-offset 1");
  }
  if (threshold < 0) threshold = usual_threshold(two_way, combine, method.posterior);
  if (two_way && takes_mean(combine) && threshold == 0) {
    refuse("with --threshold 0 the mean would link every word to every other; raise it");
  }
}

PairAligner::PairAligner(Backend& backend, const ModelFile& model, const ModelFile* reverse,
                         const AlignerSettings& settings)
    : model_(&model),
      reverse_(reverse),
      settings_(settings),
      forward_(backend, model, settings.units, settings.method) {
  if (settings.max_input_length == 0) {
    settings_.max_input_length = read_settings<SearchDefaults>(model.search).max_input_length;
  }
  if (reverse == nullptr) return;
  backward_.emplace(backend, *reverse, Units{settings.units.target, settings.units.source},
                    settings.method);
}

PairAligner::Pair PairAligner::read(std::string_view source, std::string_view target) const {
  const int most_tokens = settings_.max_input_length;
  Pair pair{forward_.read(source, target, most_tokens)};
  if (backward_) {
    const std::string_view text = without_tags(source, model_->tags != nullptr);
    std::string tagged(target);
    if (reverse_->tags) tagged += source.substr(text.size());
    pair.backward = backward_->read(tagged, text, most_tokens);
  }
  for (const Aligner::Pair* way : {&pair.forward, &pair.backward}) {
    if (way->source.was_cut || std::ssize(way->target) > most_tokens) return too_long();
  }
  pair.oov = oov_report_of(pair.forward.source, *model_);
  return pair;
}

PairAligner::Pair PairAligner::too_long() const {
  return {.warning = fmt::format(
              "too long, so it has no links; split it, or raise --max-input-length from {}",
              settings_.max_input_length)};
}

std::vector<UnitAttention> PairAligner::attend(Aligner& aligner, std::span<const Pair* const> pairs,
                                               Aligner::Pair Pair::*direction) const {
  std::vector<const Aligner::Pair*> one_way;
  one_way.reserve(pairs.size());
  for (const Pair* pair : pairs) one_way.push_back(&(pair->*direction));
  return aligner(one_way, settings_.batch_size);
}

std::vector<Alignment> PairAligner::operator()(std::span<const Pair* const> pairs) {
  std::vector<UnitAttention> forward = attend(forward_, pairs, &Pair::forward);
  std::vector<UnitAttention> backward;
  if (backward_) backward = attend(*backward_, pairs, &Pair::backward);
  std::vector<Alignment> alignments(pairs.size());
  for (size_t i = 0; i < pairs.size(); ++i) {
    alignments[i].links =
        backward_ ? combine_links(forward[i], backward[i], settings_.combine, settings_.threshold)
                  : best_links(forward[i], settings_.threshold);
    alignments[i].attention = std::move(forward[i]);
    if (backward_) alignments[i].reverse_attention = std::move(backward[i]);
  }
  return alignments;
}

}  // namespace regard
