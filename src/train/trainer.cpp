#include "train/trainer.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "base/fail.h"
#include "train/checkpoints/checkpoint.h"

namespace regard {
namespace {

// The optimiser takes one norm of all the members' gradients.
Hyperparameters for_all_members(Hyperparameters hyper, const ModelFile& model) {
  hyper.clip *= std::sqrt(model.settings.members);
  return hyper;
}

}  // namespace

Trainer::Trainer(Backend& backend, ModelFile& model, const Corpus& corpus, const TextCorpus* valid,
                 TrainingPlan plan, Listener& listener)
    : model_(&model),
      plan_(std::move(plan)),
      listener_(&listener),
      on_device_(backend.device != nullptr),
      batches_(corpus, model.codec(), plan_.hyper, backend.workers.get()),
      learner_(backend, model, plan_, state_, batches_.usual_size()),
      optimizer_(backend, model.network->weights(), for_all_members(plan_.hyper, model)),
      validator_(valid != nullptr
                     ? std::make_optional<Validator>(backend, model, *valid, plan_.hyper, listener,
                                                     plan_.other_answers)
                     : std::nullopt),
      scheduler_(plan_.hyper, plan_.limits, batches_.steps_per_epoch(),
                 validator_
                     ? kSearchCost * static_cast<double>(validator_->size()) / batches_.usual_size()
                     : 0,
                 state_),
      checkpoints_(plan_.files, model, optimizer_, validator_ ? &*validator_ : nullptr, state_,
                   corpus.size(), plan_.ranks->leads()),
      ticked_(plan_.began) {
  state_.data =
      fmt::format("{:x}-{:x}", fingerprint(corpus), validator_ ? validator_->fingerprint() : 0);
  scheduler_.begin();
}

void Trainer::resume_from(const SafetensorsFile& checkpoint) {
  checkpoints_.resume_from(checkpoint, *plan_.ranks, *listener_);
  scheduler_.begin();
  if (!scheduler_.ending()) checkpoints_.reopen(checkpoint);
}

void Trainer::check_ranks_agree() const {
  Random sum = Random(state_.step).at(state_.data).at(plan_.bf16_gradients ? "bf16" : "");
  for (const Options& settings : {model_->all_settings(), values_of(plan_.limits)}) {
    for (const auto& [name, uses] : settings.all()) sum = sum.at(settings.value(name));
  }
  if (plan_.ranks->agree_on(sum.bits())) return;
  refuse(
      "the ranks differ in their pairs, settings or checkpoint; give all of them the same command, "
      "and files on a disk that they share");
}

bool Trainer::is_asked_to_stop() const {
  std::array asked{listener_->stop_requested() ? 1.0 : 0.0};
  plan_.ranks->sum(asked);
  return asked[0] > 0;
}

TrainingResult Trainer::run() {
  check_ranks_agree();
  if (const auto reason = scheduler_.ending()) {
    return finish("had already finished: " + *reason);
  }
  if (state_.step > 0) listener_->note(fmt::format("Resuming after step {}.", state_.step));
  log_.emplace(plan_.ranks->leads() ? plan_.files.log : "",
               static_cast<uint64_t>(state_.log_bytes));
  if (state_.step == 0 && plan_.ranks->leads() && !plan_.files.model.empty())
    remove_checkpoints(plan_.files);
  const int first_step = state_.step;
  const Clock::time_point loop_began = Clock::now();
  bool asked_to_stop = is_asked_to_stop();
  tick();
  if (const double allowed = plan_.limits.max_time.seconds;
      first_step == 0 && allowed > 0 && state_.seconds > allowed / 2) {
    listener_->warn("preparing the pairs took most of --max-time; allow more, or it learns little");
  }
  Clock::time_point saved = loop_began;

  while (true) {
    update();
    scheduler_.after_update(tick());
    report_progress(first_step, loop_began);

    const double rate_used = scheduler_.rate();
    const bool scheduled = scheduler_.validation_is_due();
    std::optional<Validation> validation;
    if (validator_ && (scheduled || scheduler_.ending())) validation = validate(scheduled);

    const std::optional<std::string> reason = scheduler_.ending();
    asked_to_stop = asked_to_stop || is_asked_to_stop();
    const bool leaving = reason || asked_to_stop;
    std::exception_ptr log_failure;
    if (leaving || validation || state_.step % plan_.files.log_every == 0) {
      log_failure = write_log(rate_used, validation);
    }
    const bool worth_keeping =
        validation && (state_.kept.step == state_.step || plan_.files.keep_checkpoints > 1);
    const bool saves = leaving || log_failure || worth_keeping ||
                       seconds_since(saved) >= plan_.files.save_every.seconds;
    if (plan_.ranks->broadcast(saves ? 1 : 0) > 0) {
      state_.finished = reason.has_value();
      save();
      plan_.ranks->wait_for_all();  // a rank that left now would take the leader down as it writes
      saved = Clock::now();
    }
    if (log_failure) std::rethrow_exception(log_failure);
    if (reason) return finish("finished: " + *reason);
    if (asked_to_stop) {
      throw Stopped(
          fmt::format(
              "stopped after step {}, and saved; add --resume to the same command to carry on",
              state_.step),
          checkpoints_.save_for_resuming(plan_.limits));
    }
  }
}

void Trainer::update() {
  const Clock::time_point began = Clock::now();
  const int step = ++state_.step;
  PendingStep started{step, began, learner_.learn(batches_.batch(step, scheduler_.epoch())),
                      optimizer_.update(step, scheduler_.rate())};
  finish_pending();
  pending_ = std::move(started);
  const bool nothing_to_report = recent_.target_tokens == 0;
  if (!on_device_ || nothing_to_report) finish_pending();
}

void Trainer::finish_pending() {
  if (!pending_) return;
  auto [step, began, result, squared_norm] = *std::exchange(pending_, std::nullopt);
  auto& [stats, losses] = result;
  for (Download<double>& part : losses) {
    for (const double loss : std::move(part).values()) stats.loss += loss;
  }
  plan_.ranks->sum({&stats.loss, 1});
  if (!std::isfinite(stats.loss + std::move(squared_norm).values().front())) fail_diverged(step);
  stats.seconds = seconds_since(std::max(began, finished_pending_));
  finished_pending_ = Clock::now();
  log_->add(stats);
  recent_.add(stats, 0.98);
}

Validation Trainer::validate(bool scheduled) {
  finish_pending();
  learner_.release_memory();  // so that the two peaks do not add up
  const Validation own = plan_.ranks->leads() ? (*validator_)() : Validation{};
  const double loss = plan_.ranks->broadcast(own.loss);
  const Validation validation =
      validator_->recall(loss, plan_.ranks->broadcast(own.signed_score()));
  if (!std::isfinite(validation.loss)) fail_diverged(state_.step);
  scheduler_.after_validation(tick());
  const Keep keep = plan_.hyper.keep;
  const bool is_kept = state_.record(validation, scheduled, keep);
  if (is_kept && own.calibration) {
    model_->calibration = own.calibration;
    model_->update_directions();
  }
  const bool best = is_kept && keep == Keep::best;
  listener_->note(fmt::format("Epoch {}, step {}: loss {:.4f}, {}{}", scheduler_.epoch(),
                              state_.step, recent_.loss_per_token(), validation.describe(),
                              best ? " (best)" : ""));
  return validation;
}

std::exception_ptr Trainer::write_log(double rate, const std::optional<Validation>& validation) {
  finish_pending();
  try {
    log_->write(state_.step, scheduler_.epoch(), state_.seconds, rate, validation);
    return nullptr;
  } catch (const Error&) {
    return std::current_exception();
  }
}

void Trainer::save() {
  finish_pending();
  if (!optimizer_.weights_are_finite()) fail_diverged(state_.step);
  if (const auto bytes = log_->size()) state_.log_bytes = static_cast<double>(*bytes);
  checkpoints_.save(plan_.limits);
}

void Trainer::fail_diverged(int step) const {
  fail(
      "training diverged at step {}: the loss or the weights are no longer finite, and were not "
      "saved; start again with a lower --learning-rate or --clip",
      step);
}

double Trainer::tick() {
  const Clock::time_point before = std::exchange(ticked_, Clock::now());
  const double passed =
      plan_.ranks->broadcast(std::chrono::duration<double>(ticked_ - before).count());
  state_.seconds += passed;
  return passed;
}

void Trainer::report_progress(int first_step, Clock::time_point loop_began) const {
  const auto steps = static_cast<double>(scheduler_.last_step());
  double fraction = state_.step / steps;
  double left = (steps - state_.step) * seconds_since(loop_began) / (state_.step - first_step);
  if (scheduler_.last_step() == std::numeric_limits<int>::max()) {
    left = std::numeric_limits<double>::infinity();
  }
  if (const double allowed = plan_.limits.max_time.seconds; allowed > 0) {
    fraction = std::clamp(state_.seconds / allowed, fraction, 1.0);
    left = std::clamp(allowed - state_.seconds, 0.0, left);
  }
  listener_->progress({.step = state_.step,
                       .epoch = scheduler_.epoch(),
                       .fraction = fraction,
                       .seconds = state_.seconds,
                       .seconds_left = left,
                       .loss = recent_.loss_per_token(),
                       .target_tokens_per_second = recent_.speed()});
}

TrainingResult Trainer::finish(const std::string& reason) {
  listener_->note(fmt::format("Training {}.", reason));
  listener_->note(checkpoints_.describe());
  return std::move(checkpoints_).result();
}

}  // namespace regard
