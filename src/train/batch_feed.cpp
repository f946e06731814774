#include "train/batch_feed.h"

namespace regard {

BatchFeed::BatchFeed(const Corpus& corpus, const Codec& codec, const Recipe& recipe)
    : corpus_(&corpus),
      recipe_(recipe),
      plan_(corpus, {.pairs = recipe.pairs_in_update(),
                     .tokens = recipe.tokens_in_update(),
                     .pool = recipe.sort_batches}),
      noise_(codec, recipe.noise) {}

double BatchFeed::usual_size() const {
  if (recipe_.batch_tokens == 0) return recipe_.pairs_in_update();
  return static_cast<double>(corpus_->size()) / steps_per_epoch();
}

std::vector<Example> BatchFeed::batch(int step, int epoch) {
  const Random order = Random(recipe_.seed).at("batches").at(recipe_.reshuffle ? epoch : 1);
  std::vector<Example> examples;
  for (const int32_t i : plan_.batch(order, (step - 1) % steps_per_epoch())) {
    examples.push_back((*corpus_)[i]);
  }
  if (!noise_.is_silent()) add_noise(examples, step);
  return examples;
}

void BatchFeed::add_noise(std::vector<Example>& examples, int step) {
  varied_ = {};
  for (const Example& example : examples) {
    noise_.vary(example, Random(recipe_.seed).at("noise").at(step).at(example.id), varied_);
  }
  for (size_t b = 0; b < examples.size(); ++b) {
    Example& example = examples[b];
    // Links are between positions, and would miss their tokens in a pair that was split anew.
    if (varied_.source[b].size() != example.source.size() ||
        varied_.target[b].size() != example.target.size()) {
      example.links = {};
    }
    example.source = varied_.source[b];
    example.target = varied_.target[b];
    example.copies = varied_.copies[b];
  }
}

}  // namespace regard
