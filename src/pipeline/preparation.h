#pragma once

#include <optional>

#include "pipeline/train_request.h"
#include "pipeline/training_pictures.h"
#include "pipeline/training_text.h"
#include "train/trainer.h"

namespace regard {

// All that a run needs before its first update. Its notes are held back until then, so that a
// refusal is the only message.
class Preparation {
 public:
  // `speed` is that of all the ranks, as in AutoConfigInput.
  Preparation(const TrainRequest& request, const std::optional<SafetensorsFile>& checkpoint,
              double speed, Listener& listener);

  const FeatureMaps* grids() const { return pictures ? &pictures->grids : nullptr; }

  std::optional<TrainingText> text;
  TrainSettings settings;
  ModelFile model;
  EncodedCorpus encoded;
  std::optional<TrainingPictures> pictures;
  Clock::duration extraction{};  // which --max-time leaves out

 private:
  void find_pictures(const TrainRequest& request, ModelFile* earlier, Options& settled,
                     Listener& listener);
  void settle(const TrainRequest& request, const Options& settled, double speed);
  void encode(const ModelFile* base, Listener& listener);
  void prepare_search(const Options& stated, const ModelFile* base);
};

}  // namespace regard
