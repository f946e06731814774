#include "pipeline/distillation/student.h"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "autoconfig/reconcile.h"
#include "io/output_file.h"
#include "pipeline/earlier_run.h"
#include "pipeline/made_up_pairs.h"
#include "pipeline/preparation.h"
#include "pipeline/train.h"

namespace regard {
namespace {

// Leaves out what training says of a file that will not last.
class StudentListener final : public Listener {
 public:
  StudentListener(Listener& listener, std::string path)
      : listener_(&listener), path_(std::move(path)) {}

  void note(std::string_view message) override {
    if (!message.starts_with(path_)) listener_->note(message);
  }
  void warn(std::string_view message) override { listener_->warn(message); }
  void progress(const Progress& now) override { listener_->progress(now); }
  bool stop_requested() override { return listener_->stop_requested(); }

 private:
  Listener* listener_;
  std::string path_;
};

std::vector<TrainingPair> in_memory(const TextCorpus& text) {
  std::vector<TrainingPair> pairs;
  pairs.reserve(text.size());
  for (size_t i = 0; i < text.size(); ++i)
    pairs.push_back(as_training_pair(text.input(i), text.target(i), text.has_tags()));
  return pairs;
}

}  // namespace

void shape_student(TrainSpec& spec, const ModelFile& teacher) {
  constexpr int kWidest = 256;
  const TrainSettings& s = *spec;
  const auto set = [&](const auto& field, const auto& value) {
    spec.set(field, value, Origin::model);
  };
  // One layer of this width has about as many weights as all of a deep teacher's.
  const auto depth = static_cast<int>(std::sqrt(teacher.settings.decoder().layers));
  spec->widest_student = std::min(kWidest, teacher.settings.hidden_size * depth);
  spec->data.hold_out = 0;  // that is done
  set(s.network.members, 1);
  set(s.search.beam_size, 1);
  set(s.hyper.tune_search, false);
  set(s.text.fold_case, teacher.text.fold_case);
  if (teacher.training.contains("no-protect")) set(s.data.no_protect, true);
  const Hyperparameters taught = read_settings<TrainingRecord>(teacher.training).hyper;
  if (teacher.outcome.contains("valid-" + teacher.training.value("valid-metric"))) {
    set(s.hyper.valid_metric, taught.valid_metric);
    set(s.hyper.valid_tokenize, taught.valid_tokenize);
  }
  // Sentences in whole words would have <unk>, so there the rules choose again.
  if (teacher.answers_right_or_wrong() || !teacher.has_word_tokens()) {
    set(s.text.source_tokens, teacher.text.source_tokens);
    set(s.text.target_tokens, teacher.text.target_tokens);
  }

  TrainSpec asked = spec;
  apply_preset(asked);
  if (!teacher.masker || asked->data.no_protect || !asked->text.can_have_stand_ins() ||
      asked->network.is_transducer())
    return;
  set(s.network.stand_ins, true);
  for (const std::string& pattern : teacher.masker->conventions().patterns) {
    if (std::ranges::count(s.protect, pattern) == 0) spec->protect.push_back(pattern);
  }
}

void check_student(TrainSpec spec, const TextCorpus& pairs) {
  constexpr size_t kEnough = 500;
  const std::vector<TrainingPair> some = in_memory(pairs.sample(kEnough));
  const PairSource source(pairs.name(), some);
  open_checkpoint({.log = spec->files.log});
  if (!spec->files.log.empty()) const FileLock can_be_written(spec->files.log);
  spec->has_valid = true;
  apply_preset(spec);
  Listener quiet;
  begin_run(spec, {{source}, {source}}, std::nullopt, {processor_speed(1, false)}, quiet);
}

void train_student(TrainSpec spec, std::span<const TrainingPair> pairs, const TextCorpus& valid,
                   const std::string& path, Listener& listener) {
  const std::vector<TrainingPair> held_out = in_memory(valid);
  spec->files.model = path;
  spec->files.resume = std::filesystem::exists(spec->files.checkpoint());
  spec->files.overwrite = !spec->files.resume;
  StudentListener own(listener, path);
  train_stage(spec,
              {{PairSource("the teacher's pairs", pairs)}, {PairSource("validation", held_out)}},
              ranks_of_this_job(), own);
}

}  // namespace regard
