#include "engine/caption_settings.h"

#include <limits>

namespace regard {

CaptionSearch CaptionSearch::for_model(const ModelFile& model, const Options& chosen) {
  return read_settings(chosen, CaptionSearch{read_settings<SearchDefaults>(model.search)});
}

void CaptionSearch::declare(SettingList& list) {
  model.declare(list);
  list.group("Search");
  list.add("n-best", n_best, {1, 1000}, "Different captions for each picture, in --format jsonl");
  list.add("max-output-length", max_output_length, {1, kMostTokens}, "Most tokens in a caption");
  list.add("batch-size", batch_size, {1, 10000}, "Pictures that a thread searches together");
  list.add("attention-weights", attention_weights, "Add the attention to --format jsonl");
  list.add("seed", seed, {0, std::numeric_limits<int>::max()}, "Of --look sample");
}

SearchSettings CaptionSearch::for_translator() const {
  return {.model = model,
          .n_best = n_best,
          .max_output_length = max_output_length,
          .batch_size = batch_size,
          .attention_weights = attention_weights,
          .seed = seed};
}

}  // namespace regard
