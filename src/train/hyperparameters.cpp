#include "train/hyperparameters.h"

#include <limits>

#include "metrics/tokenizers.h"
#include "model_file/search_defaults.h"

namespace regard {
namespace {

constexpr int kAny = std::numeric_limits<int>::max();

}  // namespace

void DataSettings::declare(SettingList& list) {
  list.add("vocabulary-size", vocabulary_size, {1, 1'000'000},
           "Most tokens on each side; by default all words or characters, or --subwords");
  list.add("subwords", subwords, {1, 1'000'000}, "The same, for a side with subwords alone")
      .from_data();
  list.add("min-count", min_count, {1, 1'000'000'000}, "Rarer words or characters are unknown");
  list.add("max-length", max_length, {1, kMostTokens},
           "Skip training pairs with more tokens than this on a side")
      .from_data();
  list.add("no-protect", no_protect,
           "Leave numbers, names, addresses and case to the network alone");
  list.group("Validation");
  list.add("hold-out", hold_out, {0, kAny},
           "With no --valid, validate on about this many training pairs, and do not train on them")
      .from_data();
  list.group("Pictures");
  list.add("plain-captions", plain_captions, "Put captions in lower case, without punctuation");
}

void Hyperparameters::declare(SettingList& list) {
  const auto counts_tokens = [this] { return batch_tokens > 0; };
  list.group("Training");
  list.add("batch-size", batch_size, {1, 100'000}, "Pairs in each update")
      .from_data()
      .yields_to("--batch-tokens", counts_tokens);
  list.add("batch-tokens", batch_tokens, {0, 10'000'000},
           "Target tokens in each update, in place of --batch-size; 0 to count pairs");
  list.add("accumulate", accumulate, {1, 200},
           "Make each update of this many batches, with the memory of one");
  list.add("sort-batches", sort_batches, {0, 1'000'000},
           "Sort this many batches' pairs by length at a time; 0 for all")
      .yields_to("--batch-tokens", counts_tokens);
  list.add("reshuffle", reshuffle, "Draw new batches for each epoch");
  list.add("seed", seed, {0, kAny}, "Decides start values, batches and dropout");
  list.add("initialization", initialization, {"uniform", "bahdanau", "glorot"},
           "Start values: in [-0.1, 0.1] as Luong's, Bahdanau's, or scaled to each matrix");
  list.add("label-smoothing", label_smoothing, {0, 0.95},
           "Share of each target that is spread over the vocabulary");
  list.add("sampled-softmax", sampled_softmax, {0, 1'000'000},
           "Tokens of the vocabulary that each update scores; 0 for all");
  list.add("position-guide", position_guide, {0, kAny},
           "For this many updates, draw local-p's window to the diagonal, less and less, which "
           "the paper does not")
      .from_data();
  list.add("guide-attention", guide_attention,
           "Learn links from the pairs, as `align` does, and draw the attention to them")
      .from_data();
  list.add("guided-alignment-weight", guided_alignment_weight, {0, 1000},
           "Of the loss on the attention, beside 1 for that on the output");
  list.add("subword-dropout", noise.splitting, {0, 1},
           "Share of subwords that are split into smaller ones, anew each time");
  list.add("hide-copies", noise.hiding, {0, 1},
           "With --copy, the share of tokens on both sides of a pair that are made unknown")
      .from_data();

  list.add("made-up-stems", noise.stems, {0, 1},
           "With --copy, the share of pairs whose shared letters are partly replaced, anew each "
           "time")
      .from_data();

  list.group("Pictures");
  attention_losses.declare(list);

  list.group("Optimiser");
  list.add("optimizer", optimizer, {"adam", "sgd", "adadelta", "soap"},
           "How gradients become updates")
      .from_data();
  list.add("learning-rate", learning_rate, {1e-12, 1e30},
           "By default 0.002 for adam and soap, and 1 for the others")
      .from_data();
  list.add("adam-beta2", adam_beta2, {0, 0.99999},
           "What each update keeps of Adam's mean of the squared gradients")
      .needs("--optimizer adam", [this] { return optimizer == OptimizerKind::adam; });
  list.add("weight-decay", weight_decay, {0, 1},
           "Each update shrinks the matrices by this times the rate")
      .from_data();
  list.add(
          "balance", balance,
          "Give embeddings, the matrices that read them and attention's their own scales, in start "
          "values and in rate")
      .from_data();
  list.add("clip", clip, {0, 1e30}, "Largest norm of a batch's gradient; 0 for any");
  list.add("lazy-updates", lazy_updates,
           "Leave alone the weights that a batch did not use, such as most embeddings");
  list.add("schedule", schedule, {"constant", "plateau", "epoch-decay", "inverse-sqrt", "linear"},
           "The rate falls never, when validation stalls, at each epoch, as 1 / sqrt(step), or in "
           "a straight line to 0")
      .from_data();
  list.add("warmup-steps", warmup_steps, {0, kAny}, "Updates over which the rate first rises")
      .from_data();
  list.add("decay-factor", decay_factor, {0.001, 1},
           "What plateau and epoch-decay multiply the rate by")
      .needs("--schedule plateau or epoch-decay",
             [this] { return schedule == Schedule::plateau || schedule == Schedule::epoch_decay; });
  list.add("decay-from-epoch", decay_from_epoch, {1, kAny},
           "The first epoch at a lower rate, for epoch-decay")
      .needs("--schedule epoch-decay", [this] { return schedule == Schedule::epoch_decay; });
  list.add("decay-steps", decay_steps, {1, kAny},
           "The updates that linear spans; by default the whole run")
      .needs("--schedule linear", [this] { return schedule == Schedule::linear; });

  list.group("Validation");
  list.add("keep", keep, {"best", "last"}, "The validated weights that the model file holds")
      .from_data();
  list.add("valid-every", valid_every, {0, kAny}, "Updates between validations; 0 for each epoch")
      .from_data();
  list.add("valid-metric", valid_metric,
           {"bleu", "chrf", "accuracy", "loss", "word-error", "phone-error"},
           "What the model that is kept is best at")
      .from_data();
  list.add("valid-tokenize", valid_tokenize, kMetricTokenizerNames,
           "How validation's BLEU finds words")
      .from_data();
  list.add("tune-search", tune_search,
           "At the end, find the length penalty and floor that validate best, and store them")
      .from_data();
}

void Limits::declare(SettingList& list) {
  list.group("When to stop");
  list.add("epochs", epochs, {0, kAny},
           "Passes over the data; 0, or another limit given alone, for any number")
      .from_data();
  list.add("max-steps", max_steps, {1, kAny}, "Most updates");
  list.add(
      "max-time", max_time,
      "Time to train for, such as 90s, 10m or 2h; the model and its schedule are fitted to it");
  list.add("step-plan", step_plan, "PLAN",
           "Repeat a run that followed the clock, with the plan that it printed");
  list.add("patience", patience, {0, kAny},
           "Stop after this many validations in a row with no better score or loss; 0 for never")
      .from_data();
}

void RunFiles::declare(SettingList& list) {
  list.add("model", model, "FILE", "The model to write, by convention NAME.regard");
  list.add("overwrite", overwrite, "Replace the model and its checkpoints if they exist");
  list.add("resume", resume, "Carry on from FILE.checkpoint, if there is one");
  list.add("save-every", save_every, "Time between checkpoints");
  list.add("keep-checkpoints", keep_checkpoints, {1, 10000},
           "With more than 1, the latest are also kept as FILE.checkpoint-STEP");
  list.add("log", log, "FILE", "Write progress here as JSON lines");
  list.add("log-every", log_every, {1, kAny}, "Updates between lines of the log");
}

}  // namespace regard
