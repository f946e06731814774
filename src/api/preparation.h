#pragma once

#include <optional>

#include "api/train_request.h"
#include "api/training_pictures.h"
#include "api/training_text.h"
#include "train/trainer.h"

namespace regard {

// All that a run needs before its first update. Its notes are held back until then, so that a
// refusal is the only message.
class Preparation {
 public:
  // `speed` is that of all the ranks, as in Circumstances.
  Preparation(const TrainRequest& request, const std::optional<SafetensorsFile>& checkpoint,
              double speed, Listener& listener);

  const Grids* grids() const { return pictures ? &pictures->grids : nullptr; }

  std::optional<TrainingText> text;
  TrainSettings settings;
  ModelData model;
  EncodedCorpus encoded;
  std::optional<TrainingPictures> pictures;
  Clock::duration extraction{};  // which --max-time leaves out

 private:
  void find_pictures(const TrainRequest& request, ModelData* earlier, Options& settled,
                     Listener& listener);
  void settle(const TrainRequest& request, const Options& settled, double speed);
  void encode(const ModelData* base, Listener& listener);
  void prepare_search(const Options& stated, const ModelData* base);
};

}  // namespace regard
