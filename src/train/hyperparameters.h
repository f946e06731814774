#pragma once

#include <string>

#include "data/noise/noise.h"
#include "metrics/metric.h"
#include "nn/initialize.h"
#include "settings/setting_list.h"
#include "train/objectives/attention_losses.h"

namespace regard {

enum class OptimizerKind { adam, sgd, adadelta, soap };
constexpr bool is_adam_or_soap(OptimizerKind kind) {
  return kind == OptimizerKind::adam || kind == OptimizerKind::soap;
}

enum class Schedule { constant, plateau, epoch_decay, inverse_sqrt, linear };
enum class ValidationMetric { bleu, chrf, accuracy, loss, word_error, phone_error };

enum class Keep { best, last };

// How text becomes training pairs.
struct DataSettings {
  int vocabulary_size = 0;
  int subwords = 0;
  int min_count = 1;
  int max_length = 250;
  int hold_out = 0;
  bool plain_captions = true;
  bool no_protect = false;

  void declare(SettingList& list);

  // As TokenizerPlan takes it.
  int size_for(TokenKind kind) const {
    return vocabulary_size == 0 && kind == TokenKind::subword ? subwords : vocabulary_size;
  }
};

// The settings that decide what each update does. A resumed run must have the same.
struct Hyperparameters {
  int batch_size = 64;
  int batch_tokens = 0;
  int accumulate = 1;
  int sort_batches = 0;
  bool reshuffle = true;
  int seed = 1;
  Initialization initialization = Initialization::glorot;
  double label_smoothing = 0.1;
  int sampled_softmax = 0;
  int position_guide = 0;
  bool guide_attention = false;
  double guided_alignment_weight = 0.5;
  NoiseRates noise;
  AttentionLosses attention_losses;

  OptimizerKind optimizer = OptimizerKind::adam;
  double learning_rate = 0;
  double adam_beta2 = 0.999;
  double weight_decay = 0;
  bool balance = false;
  double clip = 5;
  bool lazy_updates = false;
  Schedule schedule = Schedule::plateau;
  int warmup_steps = 0;
  int decay_from_epoch = 7;
  double decay_factor = 0.5;
  int decay_steps = 0;

  Keep keep = Keep::best;
  int valid_every = 0;
  ValidationMetric valid_metric = ValidationMetric::bleu;
  MetricTokenizer valid_tokenize = MetricTokenizer::v13a;
  bool tune_search = false;

  void declare(SettingList& list);

  bool validates_right_or_wrong() const {
    return valid_metric == ValidationMetric::accuracy ||
           valid_metric == ValidationMetric::word_error;
  }
  int pairs_in_update() const { return accumulate * batch_size; }
  int tokens_in_update() const { return accumulate * batch_tokens; }  // if not 0, it rules
};

// What a model records of its training, beside its network.
struct TrainingRecord {
  Hyperparameters hyper;
  DataSettings data;

  void declare(SettingList& list) {
    hyper.declare(list);
    data.declare(list);
  }
};

// When a run ends. 0 is no limit. A resumed run may have others.
struct Limits {
  int epochs = 20;
  int max_steps = 0;
  Duration max_time;
  std::string step_plan;
  int patience = 5;

  void declare(SettingList& list);
};

// What a run writes.
struct RunFiles {
  std::string model;  // if it is empty, the model stays in memory
  bool overwrite = false;
  bool resume = false;
  Duration save_every{60};
  int keep_checkpoints = 1;
  std::string log;
  int log_every = 100;

  void declare(SettingList& list);

  std::string checkpoint() const { return model.empty() ? "" : model + ".checkpoint"; }
};

}  // namespace regard
