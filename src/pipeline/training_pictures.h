#pragma once

#include <memory>

#include "autoconfig/choices.h"
#include "pipeline/training_text.h"

namespace regard {

// The features of the pictures that a run trains and validates on.
struct TrainingPictures {
  // Takes the pictures that cannot be read out of `text`. `earlier` is the model that the run
  // resumes or fine-tunes, or null; it gives up its encoder.
  TrainingPictures(const TrainSettings& settings, TrainingText& text, ModelFile* earlier,
                   Listener& listener);

  std::unique_ptr<ResNet> encoder;  // null if the features are the user's own
  FeatureMaps grids;
  int depth = 0;
};

// As choose_settings(), for what a preset cannot know.
std::vector<Choice> choose_caption_settings(const TrainingText& text, const Options& stated);

}  // namespace regard
