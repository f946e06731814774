#include "pipeline/distillation/teaching.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/task_progress.h"
#include "base/unicode.h"
#include "metrics/metric.h"
#include "pipeline/made_up_pairs.h"
#include "train/training_plan.h"

namespace regard {

Lessons::Lessons(std::string path, const TextCorpus& sources, std::string teacher)
    : path_(std::move(path)), sources_(&sources), key_(std::move(teacher) + key_of({&sources})) {}

bool Lessons::load() {
  if (!std::filesystem::exists(path_) || !was_written_by_regard(path_)) return false;
  const SafetensorsFile file(path_);
  std::map<std::string, std::string> about = file.metadata();
  const StoredTensor* found = file.find("answers");
  if (found == nullptr || about["key"] != key_) return false;
  std::string_view rest = as_chars(found->bytes);
  if (!is_valid_utf8(rest)) return false;
  for (size_t end = rest.find('\n'); end != rest.npos && taught() < sources_->size();
       end = rest.find('\n')) {
    answers_.emplace_back(rest.substr(0, end));
    rest.remove_prefix(end + 1);
  }
  seconds_ = std::clamp(as_real(about["seconds"]).value_or(0), 0.0, 1e9);
  return true;
}

void Lessons::save() const {
  std::string lines;
  for (const std::string& answer : answers_) lines.append(answer) += '\n';
  write_safetensors(path_, std::array{stored_text("answers", lines)},
                    {{"key", key_}, {"seconds", fmt::format("{}", seconds_)}});
}

void Lessons::teach(const Session& teacher, Duration allowed, Duration save_every,
                    Listener& listener) {
  const size_t together = size_t{128} * teacher.workspaces().machine().thread_count();
  const size_t earlier = taught(), all = sources_->size();
  const TaskProgress progress(listener, "sources");
  save();
  Clock::time_point saved = Clock::now();
  while (taught() < all && (allowed.seconds == 0 || seconds_ < allowed.seconds)) {
    const bool stops = listener.stop_requested();
    if (stops || seconds_since(saved) >= save_every.seconds) {
      save();
      saved = Clock::now();
    }
    if (stops) {
      throw Stopped(
          "stopped while the teacher was translating, and saved; add --resume to the same command "
          "to carry on",
          path_);
    }
    const Clock::time_point began = Clock::now();
    answer_next(teacher, std::min(together, all - taught()));
    seconds_ += seconds_since(began);
    progress.report(static_cast<int64_t>(taught() - earlier), static_cast<int64_t>(all - earlier));
  }
  save();
}

// Kim and Rush (2016), section 3.3: of the beam's outputs, the most like the given target.
void Lessons::answer_next(const Session& teacher, size_t count) {
  const ModelFile& model = teacher.model();
  std::vector<size_t> rows;
  std::vector<Input> inputs;
  for (size_t i = taught(); i < taught() + count; ++i) {
    // Where an answer is right or wrong, the teacher's could only be the target or a mistake.
    if (model.answers_right_or_wrong() && !sources_->target(i).empty()) continue;
    rows.push_back(i);
    inputs.push_back(sources_->input(i));
  }
  answers_.resize(taught() + count);
  const std::vector<Translation> found =
      teacher.translate(inputs, {.model = model.search,
                                 .n_best = model.search.beam_size,
                                 .allow_unknown = false,
                                 .remember = false});
  const std::unique_ptr<Metric> chrf = make_metric("chrf");
  for (size_t r = 0; r < rows.size(); ++r) {
    const std::vector<std::string> target{std::string(sources_->target(rows[r]))};
    const std::string& nearest =
        std::ranges::max_element(found[r].value.hypotheses, {}, [&](const Hypothesis& output) {
          return chrf->score(chrf->statistics(output.text, target));
        })->text;
    if (is_sound(found[r].value) && nearest.find('\n') == nearest.npos) answers_[rows[r]] = nearest;
  }
}

std::vector<TrainingPair> Lessons::pairs() const {
  std::vector<TrainingPair> pairs;
  for (size_t i = 0; i < sources_->size(); ++i) {
    const bool is_taught = i < taught() && !answers_[i].empty();
    const std::string_view target = is_taught ? answers_[i] : sources_->target(i);
    if (!target.empty())
      pairs.push_back(as_training_pair(sources_->input(i), target, sources_->has_tags()));
  }
  return pairs;
}

}  // namespace regard
