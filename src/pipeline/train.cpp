#include "pipeline/train.h"

#include <algorithm>
#include <filesystem>

#include "autoconfig/budget.h"
#include "autoconfig/reconcile.h"
#include "base/fail.h"
#include "base/platform.h"
#include "base/text_parts.h"
#include "base/wording.h"
#include "io/output_file.h"
#include "pipeline/earlier_run.h"
#include "pipeline/preparation.h"
#include "train/trainer.h"

namespace regard {
namespace {

// For the ranks that do not lead.
class Silent final : public Listener {
 public:
  explicit Silent(Listener& listener) : listener_(&listener) {}

  bool stop_requested() override { return listener_->stop_requested(); }

 private:
  Listener* listener_;
};

void check_sources(const TrainSettings& settings, const TrainingSources& sources,
                   const Ranks& ranks) {
  require(!sources.train.empty(), "the training pairs", "--train FILE");
  settings.captions.pictures.check();
  if (const size_t files = settings.guides.paths.size();
      files > 0 && files != sources.train.size()) {
    refuse("--guided-alignment has {} for {} of --train; give it one for each, in their order",
           counted(files, "file"), counted(sources.train.size(), "use"));
  }
  for (const PairSource& corpus : sources.train) {
    if (ranks.size() > 1 && std::ranges::count(corpus.files(), "-") > 0) {
      refuse("standard input reaches only one rank; give --train a file");
    }
  }
}

PreparedRun prepare_on_each_rank(TrainSpec& spec, const TrainingSources& sources,
                                 const std::optional<SafetensorsFile>& checkpoint,
                                 const Backend& backend, const Ranks& ranks, Listener& listener) {
  const double speed =
      backend.device ? kGpuSpeed : processor_speed(spec->machine.thread_count(), backend.bf16);
  const int cores = backend.device ? 0 : spec->machine.thread_count();
  const Power power{ranks.size() * ranks.broadcast(speed),
                    static_cast<int>(ranks.broadcast(cores))};
  // The leader fills any cache, and the others then find it full.
  const bool takes_turns = !spec->corpus_cache.empty() || spec->captions.pictures.is_given();
  if (takes_turns && !ranks.leads()) ranks.wait_for_all();
  PreparedRun run = prepare_run(spec, sources, checkpoint, power, listener);
  if (takes_turns && ranks.leads()) ranks.wait_for_all();
  return run;
}

// A model records its settings and how many pairs it had, and no more of its run.
TrainingResult confirm_finished(TrainSpec& spec, const TrainingSources& sources,
                                const Backend& backend, const Ranks& ranks, Listener& listener) {
  const std::string& path = spec->files.model;
  const std::optional<SafetensorsFile> model(path);
  // These become the run's own flags, so no path may hide among them.
  read_settings<TrainingRecord>(read_section(*model, "training"));
  const PreparedRun run = prepare_on_each_rank(spec, sources, model, backend, ranks, listener);
  const Options& outcome = run.model.outcome;
  if (outcome.value("pairs") != std::to_string(run.encoded.corpus.size())) {
    refuse(
        "{} was made from other pairs; give the original files, or start again with --overwrite in "
        "place of --resume",
        path);
  }
  listener.note(
      fmt::format("{} exists and its checkpoint is gone, so its run counts as finished. To train "
                  "it again, use --overwrite.",
                  path));
  return {.path = path, .steps = std::max(0, as_count(outcome.value("steps")))};
}

TrainingResult train_on_this_rank(TrainSpec& spec, const TrainingSources& sources,
                                  const Ranks& ranks, Listener& listener) {
  const Clock::time_point began = Clock::now();
  const RunFiles& files = spec->files;
  Backend backend = spec->machine.make_backend();
  std::vector<FileLock> locks;
  for (const std::string& path : {files.model, files.log}) {
    if (ranks.leads() && !path.empty()) locks.emplace_back(path);
  }
  if (finished_without_checkpoint(files))
    return confirm_finished(spec, sources, backend, ranks, listener);
  std::optional<SafetensorsFile> checkpoint = open_checkpoint(files);
  std::optional<OutdatedMark> outdated;
  if (ranks.leads() && !checkpoint) outdated.emplace(files);
  PreparedRun run = prepare_on_each_rank(spec, sources, checkpoint, backend, ranks, listener);

  const TextCorpus* valid = run.data.valid ? &*run.data.valid : nullptr;
  const TextCorpus samples = pick_samples(valid != nullptr ? *valid : run.data.train);
  TextCorpus answers = other_answers(run.data, *spec);
  std::exchange(run.data.train, {});  // assigning alone would keep the text's memory
  release_free_memory();
  auto trainer = std::make_unique<Trainer>(
      backend, run.model, run.encoded.corpus, valid,
      TrainingPlan{spec->hyper, spec->limits, files, began + run.extraction, &ranks,
                   spec->bf16_gradients, std::move(answers)},
      listener);
  if (checkpoint) trainer->resume_from(*std::exchange(checkpoint, std::nullopt));
  if (ranks.leads()) save_split(run.data, *spec);
  announce(run, *spec, backend, ranks, listener);
  if (outdated && std::filesystem::exists(files.checkpoint())) outdated->keep();
  TrainingResult result = trainer->run();
  if (!ranks.leads()) return result;

  trainer.reset();  // so that training's memory and the kept model's do not add up
  run.model = {};
  const Session kept(result.path.empty() ? SafetensorsFile::in_memory(result.bytes, "the model")
                                         : SafetensorsFile(result.path),
                     spec->machine);
  if (valid != nullptr) show_faithfulness(kept, *valid, listener);
  if (spec->data.hold_out > 0) {
    listener.note(
        "The validation pairs came from the training file, so other text will score lower.");
  }
  show_samples(kept, result.path, samples, listener);
  report_profile(backend, listener);
  return result;
}

}  // namespace

TrainingResult train(TrainSpec spec, const TrainingSources& sources, Listener& listener) {
  const Ranks& ranks = ranks_of_this_job();
  TrainingResult result;
  ranks.run_together([&] {
    spec->has_valid = !sources.valid.empty();
    check_sources(*spec, sources, ranks);
    if (resumes_an_overwrite(spec->files)) spec->files.overwrite = true;
    check_outputs(*spec, sources);
    apply_preset(spec);
    Silent silent(listener);
    result = train_on_this_rank(spec, sources, ranks, ranks.leads() ? listener : silent);
  });
  return result;
}

}  // namespace regard
