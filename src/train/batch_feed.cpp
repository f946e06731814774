#include "train/batch_feed.h"

#include <utility>

namespace regard {

BatchFeed::BatchFeed(const Corpus& corpus, const Codec& codec, const Hyperparameters& hyper,
                     const Workers* workers)
    : corpus_(&corpus),
      hyper_(hyper),
      plan_(corpus, {.pairs = hyper.pairs_in_update(),
                     .tokens = hyper.tokens_in_update(),
                     .pool = hyper.sort_batches}),
      noise_(codec, hyper.noise) {
  if (hyper.guide_attention || codec.has_stand_ins) guide_.emplace(corpus, codec, workers);
  if (codec.has_stand_ins) phrase_noise_.emplace(codec, corpus);
  if (hyper.noise.stems > 0 && codec.copies) stems_.emplace(codec, corpus);
}

double BatchFeed::usual_size() const {
  if (hyper_.batch_tokens == 0) return hyper_.pairs_in_update();
  return static_cast<double>(corpus_->size()) / steps_per_epoch();
}

std::vector<Example> BatchFeed::batch(int step, int epoch) {
  const Random order = Random(hyper_.seed).at("batches").at(hyper_.reshuffle ? epoch : 1);
  std::vector<Example> examples;
  for (const int32_t i : plan_.batch(order, (step - 1) % steps_per_epoch())) {
    examples.push_back((*corpus_)[i]);
  }
  if (phrase_noise_) vary_phrases(examples, step);
  if (stems_) vary_stems(examples, step);
  if (!noise_.is_silent()) add_noise(examples, step);
  // In every update, links and foresight would take 6% of the time.
  if (hyper_.guide_attention && step % 2 == 1) guide_->add_links(examples);
  return examples;
}

void BatchFeed::vary_phrases(std::vector<Example>& examples, int step) {
  const Random random = Random(hyper_.seed).at("phrases").at(step);
  std::vector<size_t> places;
  std::vector<Example> chosen;
  for (size_t b = 0; b < examples.size(); ++b) {
    if (!PhraseNoise::wants(random.at(examples[b].id))) continue;
    places.push_back(b);
    chosen.push_back(examples[b]);
  }
  guide_->add_links(chosen);
  with_phrases_ = {};
  std::vector<size_t> ends;
  for (const Example& pair : chosen) {
    phrase_noise_->vary(pair, random.at(pair.id), with_phrases_);
    ends.push_back(with_phrases_.size());
  }
  for (size_t c = 0, next = 0; c < chosen.size(); ++c) {
    for (const size_t first = next; next < ends[c]; ++next) {
      Example& example = next == first ? examples[places[c]] : examples.emplace_back();
      example = with_phrases_[next];
      example.id = chosen[c].id;
      example.language = chosen[c].language;
    }
  }
}

void BatchFeed::vary_stems(std::vector<Example>& examples, int step) {
  constexpr int kStretchEvery = 8;  // long words cost least in a batch of their own
  with_stems_ = {};
  std::vector<Example*> chosen;
  for (Example& example : examples) {
    Random random = Random(hyper_.seed).at("stems").at(step).at(example.id);
    if (random.uniform() >= hyper_.noise.stems) continue;
    stems_->vary(example, random, step % kStretchEvery == 0, with_stems_);
    chosen.push_back(&example);
  }
  for (size_t c = 0; c < chosen.size(); ++c) {
    const Example plain = std::exchange(*chosen[c], with_stems_[c]);
    chosen[c]->id = plain.id;
    chosen[c]->language = plain.language;
  }
}

void BatchFeed::add_noise(std::vector<Example>& examples, int step) {
  varied_ = {};
  for (const Example& example : examples) {
    noise_.vary(example, Random(hyper_.seed).at("noise").at(step).at(example.id), varied_);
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
