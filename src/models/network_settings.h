#pragma once

#include <string>
#include <vector>

#include "nn/cells.h"
#include "nn/readout.h"
#include "nn/scores.h"
#include "settings/setting_list.h"

namespace regard {

enum class Architecture { luong, bahdanau, xu };

// `soft` and `uniform` are what Xu et al.'s readers call `global` and `none`, and become those.
enum class AttentionKind { none, global, local_m, local_p, hard, soft, uniform };

// Which state Bahdanau et al.'s output layer reads, and which word updates it. Their main text,
// their appendix and their released code all differ. `conditional` is Sennrich et al.'s (2017).
enum class StepOrder { body, appendix, released, conditional };

// Everything that decides which function a network computes.
struct NetworkSettings {
  Architecture architecture = Architecture::luong;
  CellKind cell = CellKind::lstm;
  int layers = 1;
  int embedding_size = 256;
  int hidden_size = 512;
  bool bidirectional = true;
  bool reverse_source = false;
  bool bias = true;
  double dropout = 0.3;
  bool output_dropout = true;
  double state_dropout = 0;
  bool layer_norm = false;
  bool tie_embeddings = false;
  bool copy = false;
  GruReset gru_reset = GruReset::before;
  StepOrder step_order = StepOrder::body;
  int maxout_size = 0;

  AttentionKind attention = AttentionKind::global;
  ScoreKind score = ScoreKind::general;
  bool input_feeding = true;
  int window = 10;
  bool renormalize = false;
  ConcatForm concat_form = ConcatForm::full;
  int attention_size = 0;
  int location_slots = 50;

  int feature_size = 0;
  bool gate = true;
  bool output_tanh = true;
  double soft_share = 0.5;

  void declare(SettingList& list);

  // The defaults of the other settings differ by paper.
  static NetworkSettings defaults_for(Architecture architecture);

  // Fits inherited settings to those that the user chose, which are named in `chosen`. Refuses
  // choices that contradict each other.
  void reconcile(const Options& chosen);
  // A warning for each of those choices that has no effect.
  std::vector<std::string> idle(const Options& chosen) const;
  // Refuses settings from which no network can be built.
  void check() const;
  // What must be the same for two networks' weights to correspond.
  Options structure() const;

  bool attends() const { return attention != AttentionKind::none; }
  bool is_local() const {
    return attention == AttentionKind::local_m || attention == AttentionKind::local_p;
  }
  bool is_image_model() const { return architecture == Architecture::xu; }  // pictures, not text
  int direction_size() const;  // of one direction of the encoder
  int source_size() const { return (bidirectional ? 2 : 1) * direction_size(); }
  int output_size() const;  // of what the decoder gives the read-out
  Role target_embedding() const { return tie_embeddings ? Role::tied : Role::embedding; }
  CellShape cell_shape(int size) const;
  ReadoutShape readout_shape() const;
  ScoreShape score_shape() const;
  Window window_shape() const;
};

}  // namespace regard
