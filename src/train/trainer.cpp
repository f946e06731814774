#include "train/trainer.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "base/fail.h"
#include "models/teacher_forcing.h"
#include "train/checkpoint.h"
#include "train/schedule.h"

namespace regard {
namespace {

// Searching for a pair's output and scoring it take about as long as training on it this often.
constexpr double kValidationCost = 2;

double seconds_since(Clock::time_point then) {
  return std::chrono::duration<double>(Clock::now() - then).count();
}

std::optional<Validator> validator_for(Backend& backend, const ModelData& model,
                                       const TextCorpus* valid, const TrainingPlan& plan,
                                       Listener& listener) {
  if (valid == nullptr) return std::nullopt;
  return Validator(backend, model, *valid, plan.recipe, listener, plan.grids);
}

// A processor takes the longest batches in parts, so that they do not set the peak of memory. Parts
// stay large enough for their products to be fast, unless the pairs are whole documents.
size_t count_parts(double tokens, size_t pairs, const NetworkSettings& network) {
  constexpr double kMostStates = 1e6;  // tokens times units, at about 100 bytes each
  constexpr size_t kFewestPairs = 20;
  const double states = tokens * network.hidden_size * network.layers;
  const auto parts_of = [&](double most) { return static_cast<size_t>(std::ceil(states / most)); };
  const size_t fast = std::min(parts_of(kMostStates), pairs / kFewestPairs);
  return std::clamp<size_t>(std::max(fast, parts_of(10 * kMostStates)), 1, pairs);
}

}  // namespace

Trainer::Trainer(Backend& backend, ModelData& model, const Corpus& corpus, const TextCorpus* valid,
                 TrainingPlan plan, Listener& listener)
    : model_(&model),
      corpus_(&corpus),
      plan_(std::move(plan)),
      listener_(&listener),
      batches_(corpus, {.pairs = plan_.recipe.accumulate * plan_.recipe.batch_size,
                        .tokens = plan_.recipe.accumulate * plan_.recipe.batch_tokens,
                        .pool = plan_.recipe.sort_batches}),
      noise_(model.codec(), plan_.recipe.noise),
      context_(backend),
      optimizer_(backend, model.network->weights(), plan_.recipe),
      validator_(validator_for(backend, model, valid, plan_, listener)),
      timetable_(plan_.recipe, plan_.limits, batches_.steps_per_epoch(),
                 validator_ ? kValidationCost * static_cast<double>(validator_->size()) /
                                  usual_batch_size()
                            : 0,
                 state_),
      keeper_(plan_.files, model, optimizer_, validator_ ? &*validator_ : nullptr, state_,
              corpus.size(), plan_.ranks->leads()),
      ticked_(plan_.began) {
  state_.data =
      fmt::format("{:x}-{:x}", fingerprint(corpus), validator_ ? validator_->fingerprint() : 0);
  timetable_.begin();
  const int sample = plan_.recipe.sampled_softmax;
  if (sample > 0 && sample < model.target->size()) sampled_.emplace();
}

double Trainer::usual_batch_size() const {
  if (plan_.recipe.batch_tokens == 0) return plan_.recipe.accumulate * plan_.recipe.batch_size;
  return static_cast<double>(corpus_->size()) / batches_.steps_per_epoch();
}

void Trainer::resume_from(const SafetensorsFile& checkpoint) {
  keeper_.resume_from(checkpoint, *listener_);
  timetable_.begin();
  if (!timetable_.ending()) keeper_.reopen(checkpoint);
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

void Trainer::run() {
  check_ranks_agree();
  if (const auto reason = timetable_.ending()) {
    return report_result("had already finished: " + *reason);
  }
  if (state_.step > 0) listener_->note(fmt::format("Resuming after step {}.", state_.step));
  log_.emplace(plan_.ranks->leads() ? plan_.files.log : "",
               static_cast<uint64_t>(state_.log_bytes));
  if (state_.step == 0 && plan_.ranks->leads()) remove_checkpoints(plan_.files);
  const int first_step = state_.step;
  const Clock::time_point loop_began = Clock::now();
  bool asked_to_stop = is_asked_to_stop();
  tick();
  Clock::time_point saved = loop_began;

  while (true) {
    update();
    timetable_.after_update(tick());
    report_progress(first_step, loop_began);

    const double rate_used = timetable_.rate();
    const bool scheduled = timetable_.validation_is_due();
    std::optional<Validation> validation;
    if (validator_ && (scheduled || timetable_.ending())) validation = validate(scheduled);

    const std::optional<std::string> reason = timetable_.ending();
    asked_to_stop = asked_to_stop || is_asked_to_stop();
    const bool leaving = reason || asked_to_stop;
    if (leaving || validation || state_.step % plan_.files.log_every == 0) {
      settle();
      log_->write(state_.step, timetable_.epoch(), state_.seconds, rate_used, validation);
    }
    const bool worth_keeping =
        validation && (state_.kept.step == state_.step || plan_.files.keep_checkpoints > 1);
    const bool saves =
        leaving || worth_keeping || seconds_since(saved) >= plan_.files.save_every.seconds;
    if (plan_.ranks->leaders(saves ? 1 : 0) > 0) {
      state_.finished = reason.has_value();
      save();
      plan_.ranks->wait_for_all();  // a rank that left now would take the leader down as it writes
      saved = Clock::now();
    }
    if (reason) return report_result("finished: " + *reason);
    if (asked_to_stop) {
      fail("stopped after step {}, and saved; add --resume to the same command to carry on",
           state_.step);
    }
  }
}

// If there is noise, the examples are views of `varied`.
std::vector<Example> Trainer::next_batch(Corpus& varied) {
  const Recipe& recipe = plan_.recipe;
  const Random random(recipe.seed);
  const int place = state_.step++ % batches_.steps_per_epoch();
  const Random epoch = random.at("batches").at(recipe.reshuffle ? timetable_.epoch() : 1);
  std::vector<Example> examples;
  for (const int32_t i : batches_.batch(epoch, place)) examples.push_back((*corpus_)[i]);
  if (noise_.is_silent()) return examples;

  for (const Example& example : examples) {
    noise_.vary(example, random.at("noise").at(state_.step).at(example.id), varied);
  }
  for (size_t b = 0; b < examples.size(); ++b) {
    // Links are between positions, and would miss their tokens in a pair that was split anew.
    const bool same_positions = varied.source[b].size() == examples[b].source.size() &&
                                varied.target[b].size() == examples[b].target.size();
    examples[b] = {varied.source[b],
                   varied.target[b],
                   examples[b].id,
                   varied.copies[b],
                   same_positions ? examples[b].links : std::span<const int32_t>(),
                   examples[b].grid};
  }
  return examples;
}

Download<double> Trainer::learn_from(std::span<const Example> examples, double share,
                                     Tally& tally) {
  const Recipe& recipe = plan_.recipe;
  context_.begin_training(Random(recipe.seed).at("dropout").at(state_.step));
  const TeacherForcing batch(context_, *model_->network, examples, {recipe.label_smoothing, share},
                             sampled_ ? &*sampled_ : nullptr);
  if (const double weight = guide_weight(recipe, state_.step); weight > 0) {
    batch.guide_windows(context_, weight * share);
  }
  if (corpus_->links.size() > 0) {
    batch.guide_attention(context_, examples, model_->network->alignment_offset(),
                          recipe.guided_alignment_weight * share);
  }
  const AttentionTotals totals =
      add_attention_losses(batch, recipe.attention_losses, state_.baseline, share);
  tally.penalty += totals.penalty;
  tally.reward += totals.reward;
  context_.backward();
  return batch.token_losses();
}

std::vector<Download<double>> Trainer::learn_own_part(std::span<const Example> batch,
                                                      Tally& tally) {
  // The loss is the mean over pairs, not tokens. The papers' rates and clipping assume it. Where
  // batches differ in their pairs by design, each pair still counts alike.
  const double share = 1 / (plan_.recipe.batch_tokens > 0 ? usual_batch_size() : tally.pairs);
  std::vector<Example> own;
  for (size_t i = plan_.ranks->rank(); i < batch.size(); i += plan_.ranks->size())
    own.push_back(batch[i]);
  if (own.empty()) return {};

  const double tokens = (tally.source_tokens + tally.target_tokens) / plan_.ranks->size();
  const size_t wanted =
      context_.backend().device ? 1 : count_parts(tokens, own.size(), model_->settings);
  const size_t parts = std::min(std::max<size_t>(wanted, plan_.recipe.accumulate), own.size());
  std::vector<Download<double>> losses;
  for (size_t part = 0; part < parts; ++part) {
    const size_t first = part * own.size() / parts;
    losses.push_back(learn_from(
        std::span(own).subspan(first, (part + 1) * own.size() / parts - first), share, tally));
  }
  return losses;
}

Trainer::Underway Trainer::start_update() {
  const Clock::time_point began = Clock::now();
  const Recipe& recipe = plan_.recipe;
  Corpus varied;
  const std::vector<Example> examples = next_batch(varied);
  Tally tally{.pairs = static_cast<double>(examples.size())};
  for (const Example& example : examples) {
    tally.source_tokens += static_cast<double>(example.source.size());
    tally.target_tokens += static_cast<double>(example.target.size() + 1);
  }
  if (sampled_) {
    sampled_->draw(examples, model_->target->size(), recipe.sampled_softmax,
                   Random(recipe.seed).at("sample").at(state_.step));
  }

  std::vector<Download<double>> losses = learn_own_part(examples, tally);
  plan_.ranks->share_gradients(model_->network->weights().gradients(), plan_.bf16_gradients);
  std::array totals{tally.penalty, tally.reward};
  plan_.ranks->sum(totals);
  tally.penalty = totals[0];
  tally.reward = totals[1];
  state_.baseline = 0.9 * state_.baseline + 0.1 * tally.reward / tally.pairs;  // Xu et al., 4.1
  return {state_.step, began, tally, std::move(losses),
          optimizer_.update(state_.step, timetable_.rate())};
}

void Trainer::update() {
  Underway started = start_update();
  settle();
  underway_ = std::move(started);
  const bool nothing_to_report = recent_.target_tokens == 0;
  if (!context_.backend().device || nothing_to_report) settle();
}

void Trainer::settle() {
  if (!underway_) return;
  auto [step, began, tally, losses, squared_norm] = *std::exchange(underway_, std::nullopt);
  for (Download<double>& part : losses) {
    for (const double loss : std::move(part).values()) tally.loss += loss;
  }
  plan_.ranks->sum({&tally.loss, 1});
  if (!std::isfinite(tally.loss + std::move(squared_norm).values().front())) fail_diverged(step);
  tally.seconds = seconds_since(std::max(began, settled_));
  settled_ = Clock::now();
  log_->add(tally);
  recent_.add(tally, 0.98);
}

Validation Trainer::validate(bool scheduled) {
  settle();
  context_ = Context(context_.backend());  // frees the arena, so the two peaks do not add up
  const Validation own = plan_.ranks->leads() ? (*validator_)() : Validation{};
  const double loss = plan_.ranks->leaders(own.loss);
  const Validation validation = validator_->recall(loss, plan_.ranks->leaders(own.merit()));
  if (!std::isfinite(validation.loss)) fail_diverged(state_.step);
  timetable_.after_validation(tick());
  const Keep keep = plan_.recipe.keep;
  const bool best = state_.record(validation, scheduled, keep) && keep == Keep::best;
  listener_->note(fmt::format("Epoch {}, step {}: loss {:.4f}, {}{}", timetable_.epoch(),
                              state_.step, recent_.loss_per_token(), validation.describe(),
                              best ? " (best)" : ""));
  return validation;
}

void Trainer::save() {
  settle();
  if (!optimizer_.weights_are_finite()) fail_diverged(state_.step);
  if (const auto bytes = log_->size()) state_.log_bytes = static_cast<double>(*bytes);
  keeper_.save(plan_.limits);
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
      plan_.ranks->leaders(std::chrono::duration<double>(ticked_ - before).count());
  state_.seconds += passed;
  return passed;
}

void Trainer::report_progress(int first_step, Clock::time_point loop_began) const {
  const auto steps = static_cast<double>(timetable_.last_step());
  double fraction = state_.step / steps;
  double left = (steps - state_.step) * seconds_since(loop_began) / (state_.step - first_step);
  if (timetable_.last_step() == std::numeric_limits<int>::max()) {
    left = std::numeric_limits<double>::infinity();
  }
  if (const double allowed = plan_.limits.max_time.seconds; allowed > 0) {
    fraction = std::clamp(state_.seconds / allowed, fraction, 1.0);
    left = std::clamp(allowed - state_.seconds, 0.0, left);
  }
  listener_->progress({.step = state_.step,
                       .epoch = timetable_.epoch(),
                       .fraction = fraction,
                       .seconds = state_.seconds,
                       .seconds_left = left,
                       .loss = recent_.loss_per_token(),
                       .target_tokens_per_second = recent_.speed()});
}

void Trainer::report_result(const std::string& reason) const {
  listener_->note(fmt::format("Training {}.", reason));
  listener_->note(keeper_.describe());
}

}  // namespace regard
