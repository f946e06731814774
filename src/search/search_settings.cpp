#include "search/search_settings.h"

#include <algorithm>
#include <cmath>

namespace regard {

void declare_alignment_offset(SettingList& list, AlignmentOffset& offset) {
  list.add("alignment-offset", offset, {"auto", "0", "1"},
           "Align a token by the step that predicts it (0) or the next (1); auto is 1 for Luong's "
           "content scores on a one-way encoder");
}

void SearchSettings::declare(SettingList& list) {
  model.declare(list);
  list.group("Search");
  list.add("n-best", n_best, {1, 1000}, "Different outputs for each line, at most the beam size");
  list.add("max-output-length", max_output_length, {1, kMostTokens},
           "Most output tokens, in place of the limit from the ratio");
  list.add("batch-size", batch_size, {1, 10000},
           "Sentences that a thread searches together; by default 12, or 128 on a GPU");
  list.add("ensemble", ensemble, {"logits", "probabilities"}, "What several models average");
  list.add("attention-weights", attention_weights, "Add the attention to --format jsonl");
  list.group("Unknown words");
  list.add("allow-unknown", allow_unknown, "Let the output hold <unk>");
  list.add("replace-unknown", replace_unknown, "Replace <unk> by the source word it is aligned to");
  list.add("dictionary", dictionary, "FILE",
           "Replace <unk> by that word's translation, where this file has one");
  list.group("Alignment");
  list.add("alignments", alignments, "Follow each output with its links to the source's words");
  units.declare(list);
  declare_alignment_offset(list, alignment_offset);
}

namespace {

int scaled(double ratio, size_t tokens, int margin) {
  return static_cast<int>(
      std::min<double>(std::ceil(ratio * static_cast<double>(tokens)) + margin, kMostTokens));
}

}  // namespace

std::string SearchSettings::cut_warning() const {
  return "too long, so only its start was translated; split it, or raise --max-input-length from " +
         std::to_string(model.max_input_length);
}

int SearchSettings::shortest_output(size_t source_tokens) const {
  return scaled(model.min_length_ratio, source_tokens, 0);
}

int SearchSettings::longest_output(size_t source_tokens) const {
  if (max_output_length > 0) return max_output_length;
  // The ratio may be a stranger's, and must not keep a short line's search going for hours.
  constexpr double kSteepestRatio = 10;
  constexpr int kMostSpareSteps = 20'000;  // of all hypotheses together
  return std::min(scaled(model.max_length_ratio, source_tokens, model.max_length_margin),
                  scaled(kSteepestRatio, source_tokens, kMostSpareSteps / model.beam_size));
}

}  // namespace regard
