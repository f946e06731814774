#pragma once

#include "nn/readout.h"
#include "nn/recurrent_encoder.h"
#include "nn/scores.h"
#include "settings/setting_list.h"

namespace regard {

enum class Architecture { luong, bahdanau, xu, transducer, transformer };

// `soft` and `uniform` are what Xu et al.'s readers call `global` and `none`, and become those.
enum class AttentionKind { none, global, local_m, local_p, hard, soft, uniform };

// Which state Bahdanau et al.'s output layer reads, and which word updates it. Their main text,
// their appendix and their released code all differ. `conditional` is Sennrich et al.'s (2017).
enum class StepOrder { body, appendix, released, conditional };

// The layers of an encoder or a decoder.
struct StackSettings {
  CellKind cell;
  int layers;

  bool attends_to_itself() const { return cell == CellKind::self_attention; }
  bool operator==(const StackSettings&) const = default;
};

// Everything that decides which function a network computes.
struct NetworkSettings {
  Architecture architecture = Architecture::luong;
  CellKind cell = CellKind::lstm;
  int layers = 1;
  // Each is unset, and so is as above, unless it is given.
  CellKind encoder_cell = CellKind::unset, decoder_cell = CellKind::unset;
  int encoder_layers = 0, decoder_layers = 0;
  int members = 1;
  int embedding_size = 256;
  int hidden_size = 512;
  bool bidirectional = true;
  bool reverse_source = false;
  bool bias = true;
  double dropout = 0.3;
  bool output_dropout = true;
  double state_dropout = 0;
  bool layer_norm = false;
  bool output_norm = false;
  bool tie_embeddings = false;
  bool copy = false;
  bool stand_ins = false;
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
  bool foresight = false;

  int heads = 4;
  int feed_forward_size = 0;
  bool pre_norm = true;
  bool share_embeddings = false;

  int feature_size = 0;
  bool gate = true;
  bool output_tanh = true;
  double soft_share = 0.5;

  void declare(SettingList& list);

  // Gives each paper its own defaults, and one form to settings that mean the same. Refuses choices
  // that contradict each other. `list` is the one that declared them.
  void reconcile(SettingList& list);
  // Refuses settings from which no network can be built.
  void check() const;

  bool attends() const { return attention != AttentionKind::none; }
  bool is_local() const {
    return attention == AttentionKind::local_m || attention == AttentionKind::local_p;
  }
  bool can_have_foresight() const {
    return architecture == Architecture::luong && attention == AttentionKind::global;
  }
  bool is_image_model() const { return architecture == Architecture::xu; }
  bool is_transducer() const { return architecture == Architecture::transducer; }
  bool is_transformer() const { return architecture == Architecture::transformer; }
  bool has_heads() const { return is_transformer() || encoder().attends_to_itself(); }
  int inner_size() const { return feed_forward_size > 0 ? feed_forward_size : 4 * hidden_size; }
  int direction_size() const;  // of one direction of the encoder
  int source_size() const;
  int output_size() const;  // of what the decoder gives the read-out
  Role target_embedding() const { return tie_embeddings ? Role::tied : Role::embedding; }
  StackSettings encoder() const;
  StackSettings decoder() const;
  EncoderShape encoder_shape(int vocabulary, int languages = 0, int condition_size = 0) const;
  CellShape decoder_cell_shape() const;
  ReadoutShape readout_shape() const;
  ScoreShape score_shape() const;
  Window window_shape() const;

 private:
  void declare_heads(SettingList& list);
  void reconcile_transformer(SettingList& list);
  void reconcile_heads(const SettingList& list);
  void check_heads() const;
};

}  // namespace regard
