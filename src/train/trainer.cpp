#include "train/trainer.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <limits>
#include <numeric>
#include <utility>

#include "base/fail.h"
#include "models/teacher_forcing.h"
#include "text/batches.h"
#include "train/checkpoint.h"
#include "train/schedule.h"

namespace regard {
namespace {

double seconds_since(Clock::time_point then) {
  return std::chrono::duration<double>(Clock::now() - then).count();
}

std::string describe(const Validation& validation) {
  std::string text = fmt::format("validation loss {:.4f}", validation.loss);
  if (!validation.metric.empty()) {
    text += fmt::format(", {} {:.2f}", validation.metric, validation.score);
  }
  return text;
}

}  // namespace

Trainer::Trainer(Backend& backend, Model& model, const Corpus& corpus, const TextCorpus* valid,
                 TrainingPlan plan, Listener& listener)
    : model_(&model),
      corpus_(&corpus),
      plan_(std::move(plan)),
      listener_(&listener),
      context_(backend),
      optimizer_(backend, model.network->weights(), plan_.recipe.optimizer, plan_.recipe.clip),
      steps_per_epoch_(divide_up<size_t>(corpus.size(), plan_.recipe.batch_size)) {
  if (valid != nullptr) validator_.emplace(backend, model, *valid, plan_.recipe, listener);
  state_.data =
      fmt::format("{:x}-{:x}", fingerprint(corpus), validator_ ? validator_->fingerprint() : 0);
  if (plan_.recipe.decay_steps == 0) plan_.recipe.decay_steps = last_step();
}

void Trainer::check_same_pairs(const SafetensorsFile& checkpoint) const {
  if (read_run_state(checkpoint).data != state_.data) {
    refuse(
        "{} was made from other training or validation pairs; give the original files, or start "
        "again with --overwrite in place of --resume",
        checkpoint.path());
  }
}

void Trainer::resume_from(const SafetensorsFile& checkpoint) {
  check_same_pairs(checkpoint);
  const RunState saved = read_run_state(checkpoint);
  optimizer_.restore(checkpoint);
  state_ = saved;
  earlier_seconds_ = saved.seconds;
  if (state_.kept.step != saved.step && !std::filesystem::exists(plan_.files.model)) {
    listener_->warn(
        fmt::format("{} is gone; the checkpoint's weights take its place", plan_.files.model));
    state_.kept = state_.kept_on_schedule = {saved.step};
  }
  // The run may have been killed between writing its checkpoint and its model.
  if (state_.kept.step == state_.step) write_model();
  if (saved.kept_off_schedule() && !ending()) {
    restore_scheduled_model(checkpoint, plan_.files);
    state_.kept = saved.kept_on_schedule.validated() ? saved.kept_on_schedule : Kept{saved.step};
  }
}

void Trainer::run() {
  if (const auto reason = ending()) return report_result("had already finished: " + *reason);
  if (state_.step > 0) listener_->note(fmt::format("Resuming after step {}.", state_.step));
  log_.emplace(plan_.files.log, static_cast<uint64_t>(state_.log_bytes));
  if (state_.step == 0) remove_checkpoints(plan_.files);
  const int first_step = state_.step;
  const Clock::time_point loop_began = Clock::now();
  Clock::time_point saved = loop_began;
  bool asked_to_stop = listener_->stop_requested();

  while (true) {
    const Tally tally = update();
    log_->add(tally);
    recent_.add(tally, 0.98);
    state_.seconds = elapsed();
    report_progress(first_step, loop_began);

    const double rate_used = rate();
    const int valid_every = plan_.recipe.valid_every;
    const bool scheduled = state_.step % (valid_every > 0 ? valid_every : steps_per_epoch_) == 0;
    std::optional<Validation> validation;
    if (validator_ && (scheduled || ending())) validation = validate(scheduled);

    const std::optional<std::string> reason = ending();
    asked_to_stop = asked_to_stop || listener_->stop_requested();
    const bool leaving = reason || asked_to_stop;
    if (leaving || validation || state_.step % plan_.files.log_every == 0) {
      log_->write(state_.step, epoch(), state_.seconds, rate_used, validation);
    }
    const bool worth_keeping =
        validation && (state_.kept.step == state_.step || plan_.files.keep_checkpoints > 1);
    if (leaving || worth_keeping || seconds_since(saved) >= plan_.files.save_every.seconds) {
      state_.finished = reason.has_value();
      save();
      saved = Clock::now();
    }
    if (reason) return report_result("finished: " + *reason);
    if (asked_to_stop) {
      fail("stopped after step {}, and saved; add --resume to the same command to carry on",
           state_.step);
    }
  }
}

Tally Trainer::update() {
  const Clock::time_point began = Clock::now();
  const Recipe& recipe = plan_.recipe;
  const Random random(recipe.seed);
  const int place = state_.step++ % steps_per_epoch_;
  if (place == 0 || batches_.empty()) {
    batches_ = plan_batches(*corpus_, recipe.batch_size, recipe.sort_batches,
                            random.at("batches").at(recipe.reshuffle ? epoch() : 1));
  }
  Tally tally;
  std::vector<Example> examples;
  for (const int32_t i : batches_[place]) {
    examples.push_back({corpus_->source[i], corpus_->target[i], static_cast<uint64_t>(i)});
    tally.source_tokens += static_cast<double>(examples.back().source.size());
  }

  // The loss is the mean over pairs, not tokens. The papers' rates and clipping assume it.
  context_.begin_training(random.at("dropout").at(state_.step));
  const double share = 1.0 / static_cast<double>(examples.size());
  const TeacherForcing batch(context_, *model_->network, examples, {recipe.label_smoothing, share});
  if (const double weight = guide_weight(recipe, state_.step); weight > 0) {
    batch.guide_windows(context_, weight * share);
  }
  context_.backward();
  const std::vector<double> totals = batch.log_probabilities();
  tally.loss = -std::accumulate(totals.begin(), totals.end(), 0.0);
  if (!std::isfinite(tally.loss) || !optimizer_.update(state_.step, rate())) fail_diverged();
  tally.target_tokens = batch.target_tokens();
  tally.seconds = seconds_since(began);
  return tally;
}

Validation Trainer::validate(bool scheduled) {
  context_ = Context(context_.backend());  // frees the arena, so the two peaks do not add up
  Validation validation = (*validator_)();
  if (!std::isfinite(validation.loss)) fail_diverged();
  state_.seconds = elapsed();
  const bool best = state_.record(validation, scheduled);
  listener_->note(fmt::format("Epoch {}, step {}: loss {:.4f}, {}{}", epoch(), state_.step,
                              recent_.loss_per_token(), describe(validation),
                              best ? " (best)" : ""));
  return validation;
}

// The checkpoint goes first, so it always knows of the model that is on disk. Until there is a
// validation to choose by, the model is the latest weights.
void Trainer::save() {
  if (!optimizer_.weights_are_finite()) fail_diverged();
  if (!state_.kept.validated()) state_.kept.step = state_.step;
  if (const auto bytes = log_->size()) state_.log_bytes = static_cast<double>(*bytes);
  describe_outcome();
  save_checkpoint(plan_.files, *model_, optimizer_, state_);
  if (state_.kept.step == state_.step) write_model();
}

void Trainer::write_model() {
  describe_outcome();
  save_model(plan_.files.model, *model_);
}

// Neither times nor limits go in, so that one seed gives one file however the run was divided.
void Trainer::describe_outcome() {
  model_->outcome = {{"steps", std::to_string(state_.step)},
                     {"pairs", std::to_string(corpus_->size())}};
  if (state_.kept.step != state_.step || !state_.kept.validated()) return;
  model_->outcome.set("valid-loss", fmt::format("{:.4f}", state_.kept.loss));
  if (!validator_->metric().empty()) {
    model_->outcome.set("valid-" + validator_->metric(), fmt::format("{:.2f}", state_.kept.score));
  }
}

void Trainer::fail_diverged() const {
  fail(
      "training diverged at step {}: the loss or the weights are no longer finite, and were not "
      "saved; start again with a lower --learning-rate or --clip",
      state_.step);
}

double Trainer::elapsed() const { return earlier_seconds_ + seconds_since(plan_.began); }

int Trainer::epoch() const { return divide_up(state_.step, steps_per_epoch_); }

double Trainer::rate() const {
  return learning_rate(plan_.recipe, state_.step, epoch(), state_.plateaus);
}

int64_t Trainer::last_step() const {
  const Limits& limits = plan_.limits;
  const int64_t last = limits.max_steps > 0 ? limits.max_steps : std::numeric_limits<int>::max();
  return limits.epochs > 0 ? std::min(last, int64_t{limits.epochs} * steps_per_epoch_) : last;
}

std::optional<std::string> Trainer::ending() const {
  const Limits& limits = plan_.limits;
  if (limits.max_steps > 0 && state_.step >= limits.max_steps) {
    return fmt::format("--max-steps {} was reached", limits.max_steps);
  }
  if (state_.step >= last_step()) return fmt::format("--epochs {} was reached", limits.epochs);
  if (limits.patience > 0 && state_.stalls >= limits.patience) {
    return fmt::format("{} validations in a row brought nothing better", state_.stalls);
  }
  if (limits.max_time.seconds > 0 && state_.seconds >= limits.max_time.seconds) {
    std::string flags = fmt::format("--max-steps {}", state_.step);
    // Otherwise the rate would fall to 0 at that step.
    if (plan_.recipe.schedule == Schedule::linear) {
      flags += fmt::format(" --decay-steps {}", plan_.recipe.decay_steps);
    }
    return fmt::format("--max-time was reached, and {} in its place repeats this run", flags);
  }
  return std::nullopt;
}

void Trainer::report_progress(int first_step, Clock::time_point loop_began) const {
  const auto steps = static_cast<double>(last_step());
  double fraction = state_.step / steps;
  double left = (steps - state_.step) * seconds_since(loop_began) / (state_.step - first_step);
  if (plan_.limits.epochs == 0 && plan_.limits.max_steps == 0) {
    left = std::numeric_limits<double>::infinity();
  }
  if (const double allowed = plan_.limits.max_time.seconds; allowed > 0) {
    fraction = std::clamp(state_.seconds / allowed, fraction, 1.0);
    left = std::clamp(allowed - state_.seconds, 0.0, left);
  }
  listener_->progress({.step = state_.step,
                       .epoch = epoch(),
                       .fraction = fraction,
                       .seconds = state_.seconds,
                       .seconds_left = left,
                       .loss = recent_.loss_per_token(),
                       .target_tokens_per_second = recent_.speed()});
}

void Trainer::report_result(const std::string& reason) const {
  listener_->note(fmt::format("Training {}.", reason));
  std::string kept =
      fmt::format("{} holds the weights of step {}", plan_.files.model, state_.kept.step);
  if (state_.kept.validated()) {
    kept += ": " + describe({state_.kept.loss, validator_->metric(), state_.kept.score});
  }
  listener_->note(kept + '.');
}

}  // namespace regard
