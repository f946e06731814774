#include "commands/train.h"

#include <algorithm>
#include <utility>

#include "autoconfig/budget.h"
#include "base/fail.h"
#include "base/platform.h"
#include "commands/common/job.h"
#include "io/output_file.h"
#include "model_file/summary.h"
#include "pipeline/earlier_run.h"
#include "pipeline/preparation.h"
#include "pipeline/sample_outputs.h"

namespace regard {
namespace {

void announce(const Preparation& run, const Backend& backend, const Ranks& ranks,
              Listener& listener) {
  report_reading(run.text->notes, run.text->warnings, listener);
  const std::optional<TextCorpus>& valid = run.text->valid;
  listener.note(fmt::format("Pairs:    {} for training, {}{} for validation",
                            run.encoded.corpus.size(),
                            valid ? std::to_string(valid->size()) : "none",
                            run.settings.data.hold_out > 0 ? " held out" : ""));
  for (const std::string& line : summarize(run.model)) listener.note(line);
  listener.note(
      fmt::format("Machine:  {}{}", backend.description,
                  ranks.size() > 1 ? fmt::format(", on each of {} ranks", ranks.size()) : ""));
}

// For the ranks that do not lead.
class Silent final : public Listener {
 public:
  explicit Silent(Listener& listener) : listener_(&listener) {}

  bool stop_requested() override { return listener_->stop_requested(); }

 private:
  Listener* listener_;
};

void train(const TrainRequest& request, const Ranks& ranks, Listener& listener) {
  const Clock::time_point began = Clock::now();
  const auto asked = read_settings<TrainSettings>(request.stated());
  const RunFiles& files = asked.files;
  for (const std::vector<std::string>& corpus : asked.train) {
    if (ranks.size() > 1 && std::ranges::count(corpus, "-") > 0) {
      refuse("standard input reaches only one rank; give --train a file");
    }
  }
  Backend backend = asked.machine.make_backend();
  std::vector<FileLock> locks;
  for (const std::string& path : {files.model, files.log}) {
    if (ranks.leads() && !path.empty()) locks.emplace_back(path);
  }
  if (finished_without_checkpoint(request, files)) {
    return listener.note(fmt::format(
        "{} exists and its checkpoint is gone, so its run counts as finished. To train it again, "
        "use --overwrite.",
        files.model));
  }
  std::optional<SafetensorsFile> checkpoint = open_checkpoint(files);
  const double speed =
      ranks.size() *
      ranks.broadcast(backend.device ? kGpuSpeed
                                     : processor_speed(asked.machine.thread_count(), backend.bf16));
  TextCorpus samples;
  FeatureMaps grids;
  {
    // The leader fills any cache, and the others then find it full.
    const bool takes_turns = !asked.corpus_cache.empty() || asked.captions.pictures.is_given();
    if (takes_turns && !ranks.leads()) ranks.wait_for_all();
    Preparation run(request, checkpoint, speed, listener);
    if (takes_turns && ranks.leads()) ranks.wait_for_all();

    const std::optional<TextCorpus>& valid = run.text->valid;
    samples = pick_samples(valid ? *valid : run.text->train);
    std::exchange(run.text->train, {});  // assigning alone would keep the text's memory
    release_free_memory();
    Trainer trainer(backend, run.model, run.encoded.corpus, valid ? &*valid : nullptr,
                    {run.settings.hyper, run.settings.limits, files, began + run.extraction,
                     run.grids(), &ranks, asked.bf16_gradients},
                    listener);
    if (checkpoint) trainer.resume_from(*checkpoint);
    checkpoint.reset();
    if (ranks.leads()) run.text->save_split(run.settings);
    for (const std::string& warning : request.warnings(run.settings)) listener.warn(warning);
    announce(run, backend, ranks, listener);
    trainer.run();
    if (run.pictures) grids = std::move(run.pictures->grids);
  }
  if (!ranks.leads()) return;
  for (const std::string& line : sample_outputs(backend, files.model, samples, grids))
    listener.note(line);
  report_profile(backend, listener);
}

}  // namespace

std::vector<OptionInfo> train_options() {
  std::vector<OptionInfo> options = describe_settings<TrainSettings>();
  for (OptionInfo& option : options) {
    if (is_chosen_from_data(option.name)) option.default_value = "from the data";
  }
  return options;
}

void run_train(const Options& options, Listener& listener) {
  const Ranks& ranks = ranks_of_this_job();
  Silent silent(listener);
  train(TrainRequest(options), ranks, ranks.leads() ? listener : silent);
  ranks.finish();
}

}  // namespace regard
