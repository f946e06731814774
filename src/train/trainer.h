#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "models/model.h"
#include "models/sampled_softmax.h"
#include "regard/listener.h"
#include "text/batch_plan.h"
#include "text/corpus.h"
#include "train/keeper.h"
#include "train/optimizer.h"
#include "train/ranks.h"
#include "train/recipe.h"
#include "train/run_state.h"
#include "train/timetable.h"
#include "train/training_log.h"
#include "train/validator.h"

namespace regard {

using Clock = std::chrono::steady_clock;

struct TrainingPlan {
  Recipe recipe;  // with a learning rate
  Limits limits;
  RunFiles files;
  Clock::time_point began = Clock::now();  // --max-time counts reading the data too
  const Grids* grids = nullptr;            // for a model of pictures
  const Ranks* ranks = &ranks_of_this_job();
  bool bf16_gradients = false;  // between the ranks
};

// The training loop: updates, validation and the log.
class Trainer {
 public:
  // The model's weights have their start values, or the checkpoint's. `valid` may be null.
  Trainer(Backend& backend, ModelData& model, const Corpus& corpus, const TextCorpus* valid,
          TrainingPlan plan, Listener& listener);
  Trainer(const Trainer&) = delete;
  Trainer& operator=(const Trainer&) = delete;

  // Refuses a checkpoint that was made from other pairs.
  void resume_from(const SafetensorsFile& checkpoint);

  // Throws if it is asked to stop, after saving, or if the loss stops being finite.
  void run();

 private:
  // An update whose results have not been looked at. A device is given the next one first, so that
  // it never waits for the host.
  struct Underway {
    int step = 0;
    Clock::time_point began;
    Tally tally;
    std::vector<Download<double>> losses;
    Download<double> squared_norm;
  };

  std::vector<Example> next_batch(Corpus& varied);
  // Adds their gradients to the weights', and returns each token's loss.
  Download<double> learn_from(std::span<const Example> examples, double share, Tally& tally);
  // The same for this rank's part of a batch, in as many passes as suit it.
  std::vector<Download<double>> learn_own_part(std::span<const Example> batch, Tally& tally);
  Underway start_update();
  void update();
  double usual_batch_size() const;
  // Waits for the update that is under way, if there is one, and counts it.
  void settle();
  Validation validate(bool scheduled);
  void save();
  void check_ranks_agree() const;
  bool is_asked_to_stop() const;
  [[noreturn]] void fail_diverged(int step) const;

  // Brings the state's time up to now, and returns how much has passed.
  double tick();
  void report_progress(int first_step, Clock::time_point loop_began) const;
  void report_result(const std::string& reason) const;

  const ModelData* model_;
  const Corpus* corpus_;
  TrainingPlan plan_;
  Listener* listener_;
  BatchPlan batches_;
  Noise noise_;
  std::optional<SampledSoftmax> sampled_;
  Context context_;
  Optimizer optimizer_;
  std::optional<Validator> validator_;
  RunState state_;
  Timetable timetable_;
  Keeper keeper_;
  std::optional<TrainingLog> log_;

  std::optional<Underway> underway_;
  Clock::time_point ticked_, settled_;
  Tally recent_;
};

}  // namespace regard
