#include "search/search_settings.h"

#include <algorithm>
#include <cmath>

namespace regard {

void ModelSearch::declare(SettingList& list) {
  list.group("Search (a model stores its own defaults for these)");
  list.add("beam-size", beam_size, {1, 1000}, "Hypotheses kept for each sentence; 1 is greedy");
  list.add("length-penalty", length_penalty, {0, 10},
           "Rank by log-probability divided by length to this power");
  list.add("max-input-length", max_input_length, {1, kMostTokens},
           "Tokens of a line that are read; a longer line is cut, with a warning");
  list.add("min-length-ratio", min_length_ratio, {0, 1000},
           "Fewest output tokens for each input token");
  list.add("max-length-ratio", max_length_ratio, {0, 1000},
           "Most output tokens for each input token");
  list.add("max-length-margin", max_length_margin, {0, kMostTokens},
           "Output tokens allowed beyond that ratio");
  list.add("shortlist", shortlist,
           "Score only the tokens that each sentence is likely to need, which is faster");
  list.add("look", look, {"expectation", "argmax", "sample"},
           "What hard attention takes: the weighted sum, the likeliest place, or a drawn one");
}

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
  return scaled(model.max_length_ratio, source_tokens, model.max_length_margin);
}

}  // namespace regard
