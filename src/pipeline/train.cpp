#include "pipeline/train.h"

#include <algorithm>
#include <filesystem>
#include <functional>

#include "autoconfig/budget.h"
#include "autoconfig/reconcile.h"
#include "base/fail.h"
#include "base/text_parts.h"
#include "base/wording.h"
#include "io/output_file.h"
#include "os/machine.h"
#include "pipeline/back_translation.h"
#include "pipeline/earlier_run.h"
#include "pipeline/preparation.h"
#include "train/checkpoints/checkpoint.h"
#include "train/search_tuning.h"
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

// `between` is called once the pairs are read and the settings are chosen.
PreparedRun prepare_on_each_rank(TrainSpec& spec, const TrainingSources& sources,
                                 const std::optional<SafetensorsFile>& checkpoint,
                                 const Backend& backend, const Ranks& ranks, Listener& listener,
                                 const std::function<void(PreparedRun&)>& between = {}) {
  const double speed =
      backend.device ? kGpuSpeed : processor_speed(spec->machine.thread_count(), backend.bf16);
  const int cores = backend.device ? 0 : spec->machine.thread_count();
  const Power power{ranks.size() * ranks.broadcast(speed),
                    static_cast<int>(ranks.broadcast(cores))};
  // The leader fills any cache, and the others then find it full.
  const bool takes_turns = !spec->corpus_cache.empty() || spec->captions.pictures.is_given();
  if (takes_turns && !ranks.leads()) ranks.wait_for_all();
  PreparedRun run = begin_run(spec, sources, checkpoint, power, listener);
  if (between) between(run);
  complete_run(run, spec, backend.workers.get(), listener);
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
  if (sources.monolingual.empty() &&
      outcome.value("pairs") != std::to_string(run.encoded.corpus.size())) {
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

// A run that was killed at this point comes here again when it is resumed.
void tune_result(TrainingResult& result, const TrainSettings& settings, const TextCorpus& valid,
                 double batch_size, Listener& listener) {
  std::optional<Session> session(std::in_place, open_result(result), settings.machine);
  std::vector<Options> found;
  bool has_news = false;
  for (const ModelFile& each : session->model().each_direction()) {
    const std::span<const ModelFile> all = session->model().each_direction();
    const LanguagePair languages = each.text.languages();
    const double share =
        static_cast<double>(result.steps) * batch_size / static_cast<double>(all.size());
    const std::optional<TunedSearch> tuned =
        !each.tuned.all().empty()
            ? std::nullopt
            : tune_search(session->between(languages), valid.in(languages), settings.hyper, share);
    found.push_back(tuned ? tuned->settings : each.tuned);
    if (!tuned) continue;
    has_news = true;
    listener.note(fmt::format(
        "Search:   {}{}", all.size() > 1 ? "for " + languages.text() + ", " : "", tuned->outcome));
  }
  session.reset();
  if (!has_news) return;
  ModelFile model = read_model(open_result(result));
  for (size_t d = 0; ModelFile & each : model.each_direction()) each.tuned = found[d++];
  if (result.path.empty()) {
    result.bytes = model_bytes(model);
  } else {
    save_model(result.path, model);
  }
}

TrainingResult train_on_this_rank(TrainSpec& spec, const TrainingSources& sources,
                                  const Ranks& ranks, Listener& listener, bool is_stage) {
  const Clock::time_point began = Clock::now();
  spec->has_valid = !sources.valid.empty();
  if (resumes_an_overwrite(spec->files)) spec->files.overwrite = true;
  check_outputs(*spec, sources);
  std::optional<BackTranslation> back;
  if (!sources.monolingual.empty()) back.emplace(spec.given(), *spec, ranks, listener);
  apply_preset(spec);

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
  TextCorpus samples;
  PreparedRun run = prepare_on_each_rank(
      spec, sources, checkpoint, backend, ranks, listener, [&](PreparedRun& begun) {
        samples = pick_samples(begun.data.valid ? *begun.data.valid : begun.data.train);
        if (!back) return;
        // From here on there is work to resume, which an earlier run's checkpoint would hide.
        if (outdated && !files.model.empty()) {
          outdated->keep();
          remove_checkpoints(files);
        }
        back->add_to(begun);
      });

  const TextCorpus* valid = run.data.valid ? &*run.data.valid : nullptr;
  TextCorpus answers = other_answers(run.data, *spec);
  std::exchange(run.data.train, {});  // assigning alone would keep the text's memory
  os::release_free_memory();
  const std::chrono::duration<double> earlier(back && !checkpoint ? back->earlier_seconds() : 0);
  auto trainer = std::make_unique<Trainer>(
      backend, run.model, run.encoded.corpus, valid,
      TrainingPlan{spec->hyper, spec->limits, files,
                   began + run.extraction - std::chrono::round<Clock::duration>(earlier), &ranks,
                   spec->bf16_gradients, std::move(answers)},
      listener);
  if (checkpoint) trainer->resume_from(*std::exchange(checkpoint, std::nullopt));
  if (ranks.leads()) save_split(run.data, *spec, files_read(*spec, sources), run.messages);
  announce(run, *spec, backend, ranks, listener);
  if (outdated && std::filesystem::exists(files.checkpoint())) outdated->keep();
  TrainingResult result;
  try {
    result = trainer->run();
  } catch (const Stopped& stopped) {
    if (back && files.model.empty()) back->save_beside(stopped.model);
    throw;
  }
  if (!ranks.leads() || is_stage) return result;

  const double batch_size = trainer->usual_batch_size();
  trainer.reset();  // so that training's memory and the kept model's do not add up
  run.model = {};
  if (valid != nullptr && spec->hyper.tune_search &&
      spec->hyper.valid_metric != ValidationMetric::loss)
    tune_result(result, *spec, *valid, batch_size, listener);
  const Session kept(open_result(result), spec->machine);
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

SafetensorsFile open_result(const TrainingResult& result) {
  return result.path.empty() ? SafetensorsFile::in_memory(result.bytes, "the model")
                             : SafetensorsFile(result.path);
}

TrainingResult train_stage(TrainSpec spec, const TrainingSources& sources, const Ranks& ranks,
                           Listener& listener) {
  return train_on_this_rank(spec, sources, ranks, listener, true);
}

TrainingResult train(TrainSpec spec, TrainingSources sources, Listener& listener) {
  const Ranks& ranks = ranks_of_this_job();
  TrainingResult result;
  ranks.run_together([&] {
    check_sources(*spec, sources);
    for (const auto* list : {&sources.train, &sources.lexicons, &sources.monolingual}) {
      const auto is_piped = [](const PairSource& corpus) {
        return std::ranges::count(corpus.files(), "-") > 0;
      };
      if (ranks.size() > 1 && std::ranges::any_of(*list, is_piped))
        refuse("standard input reaches only one rank; give {} a file",
               list == &sources.train ? "--train" : "each flag");
    }
    Silent silent(listener);
    result = train_on_this_rank(spec, sources, ranks, ranks.leads() ? listener : silent, false);
  });
  return result;
}

}  // namespace regard
