#pragma once

#include <string>
#include <vector>

#include "base/settings.h"
#include "nn/cells.h"
#include "nn/scores.h"

namespace regard {

enum class Architecture { luong, bahdanau };

enum class AttentionKind { none, global, local_m, local_p };

// Which state Bahdanau et al.'s output layer reads, and which word updates it. Their main text,
// their appendix and their released code all differ.
enum class StepOrder { body, appendix, released };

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

  void declare(SettingList& list);

  // The defaults of the other settings differ by paper.
  static NetworkSettings defaults_for(Architecture architecture);

  // Fits inherited settings to those that the user chose, which are named in `chosen`. Refuses
  // choices that contradict each other, and returns a warning for each that has no effect.
  std::vector<std::string> reconcile(const Options& chosen);
  // Refuses settings from which no network can be built.
  void check() const;

  bool attends() const { return attention != AttentionKind::none; }
  int direction_size() const;  // of one direction of the encoder
  int source_size() const { return (bidirectional ? 2 : 1) * direction_size(); }
  CellShape cell_shape(int size) const { return {cell, gru_reset, Bias{bias}, size}; }
  ScoreShape score_shape() const;
  Window window_shape() const;
};

}  // namespace regard
