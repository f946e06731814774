#include "models/network_settings.h"

#include <algorithm>

#include "base/fail.h"

namespace regard {

void NetworkSettings::declare(SettingList& list) {
  constexpr int kLargest = 16384;
  list.group("Model");
  list.add("architecture", architecture, {"luong", "bahdanau", "xu"},
           "Attend after the state is updated (luong), before it (bahdanau), or to a picture (xu)");
  list.add("cell", cell, {"lstm", "gru"}, "The recurrent cell");
  list.add("layers", layers, {1, 16}, "Recurrent layers on each side");
  list.add("embedding-size", embedding_size, {1, kLargest}, "Size of a token's embedding");
  list.add("hidden-size", hidden_size, {1, kLargest},
           "Size of the decoder's state. Luong's encoder shares it between its directions; "
           "Bahdanau's has it for each");
  list.add("bidirectional", bidirectional, "Read the source in both directions");
  list.add("reverse-source", reverse_source, "Read the source from its last token to its first");
  list.add("bias", bias, "Give cells and output layers a bias");
  list.add("dropout", dropout, {0, 0.95}, "Share of each recurrent layer's input that is dropped");
  list.add("output-dropout", output_dropout, "Apply dropout before the softmax too");
  list.add("state-dropout", state_dropout, {0, 0.95},
           "Share of each cell's own state that is dropped, alike at every step");
  list.add("layer-norm", layer_norm, "Normalise the gates of every cell");
  list.add("tie-embeddings", tie_embeddings, "Use the target embeddings as the output layer too");
  list.add("copy", copy, "Let the output copy source tokens, also those never seen in training");
  list.add("gru-reset", gru_reset, {"before", "after"},
           "Reset before the recurrent product, as Bahdanau does, or after it, as cuDNN does");
  list.add("step-order", step_order, {"body", "appendix", "released", "conditional"},
           "Follow the main text of Bahdanau's paper, its appendix or its released code, or attend "
           "between two updates, as the conditional GRU does");
  list.add("maxout-size", maxout_size, {1, kLargest},
           "Outputs of Bahdanau's maxout layer; by default half the hidden size");

  list.group("Attention");
  list.add("attention", attention,
           {"none", "global", "local-m", "local-p", "hard", "soft", "uniform"},
           "Attend nowhere, everywhere, around the target position, or around a predicted one; in "
           "a picture, to one place, to all by weight, or to all alike");
  list.add("score", score, kScoreNames,
           "How a source position is scored; concat is Bahdanau's additive score");
  list.add("input-feeding", input_feeding, "Feed each attentional state to the next step");
  list.add("window", window, {0, 10000}, "D: a local window reaches this far to either side");
  list.add("renormalize", renormalize,
           "Make local-p's weights sum to 1 after the Gaussian, which the paper does not");
  list.add("concat-form", concat_form, {"full", "identity"},
           "Give concat a matrix on the source state, or none, as in Luong's experiments");
  list.add("attention-size", attention_size, {1, kLargest},
           "Size of concat's hidden layer; by default the hidden size");
  list.add("location-slots", location_slots, {1, kLargest},
           "Source positions that the global location score can reach");

  list.group("Pictures");
  list.add("feature-size", feature_size, {1, kLargest},
           "Features at each place; found from the data");
  list.add("gate", gate, "Let the state scale what attention brings");
  list.add("output-tanh", output_tanh,
           "Squash the sum before the softmax, as the authors' code does");
  list.add("soft-share", soft_share, {0, 1},
           "Of the captions that hard attention trains with the expectation");
}

NetworkSettings NetworkSettings::defaults_for(Architecture architecture) {
  if (architecture == Architecture::luong) return {};
  if (architecture == Architecture::xu) {
    return {.architecture = architecture, .score = ScoreKind::concat, .input_feeding = false};
  }
  return {.architecture = architecture,
          .cell = CellKind::gru,
          .score = ScoreKind::concat,
          .input_feeding = false};
}

void NetworkSettings::reconcile(const Options& chosen) {
  if (attention == AttentionKind::soft) attention = AttentionKind::global;
  if (attention == AttentionKind::uniform && is_image_model()) attention = AttentionKind::none;
  const bool can_feed = architecture == Architecture::luong && attends();
  if (!chosen.contains("input-feeding") && !can_feed) input_feeding = false;
  check();
}

std::vector<std::string> NetworkSettings::idle(const Options& chosen) const {
  IdleFlags flags(chosen);
  const bool concat = attends() && score == ScoreKind::concat;
  flags.needs("score", attends(), "attention");
  flags.needs("window", is_local(), "--attention local-m or local-p");
  flags.needs("renormalize", attention == AttentionKind::local_p, "--attention local-p");
  flags.needs("concat-form", concat, "--score concat");
  flags.needs("attention-size", concat && concat_form == ConcatForm::full,
              "--score concat and --concat-form full");
  flags.needs("location-slots", attention == AttentionKind::global && score == ScoreKind::location,
              "--attention global and --score location");
  flags.needs("gru-reset", cell == CellKind::gru, "--cell gru");
  for (const char* flag : {"step-order", "maxout-size"}) {
    flags.needs(flag, architecture == Architecture::bahdanau, "--architecture bahdanau");
  }
  for (const char* flag : {"bidirectional", "reverse-source"})
    flags.needs(flag, !is_image_model(), "text");
  for (const char* flag : {"feature-size", "gate", "output-tanh"})
    flags.needs(flag, is_image_model(), "--images");
  flags.needs("soft-share", attention == AttentionKind::hard, "--attention hard");
  return flags.warnings();
}

void NetworkSettings::check() const {
  if (attention >= (is_image_model() ? AttentionKind::soft : AttentionKind::hard)) {
    refuse("--attention hard and uniform are for pictures; add --images, or choose another");
  }
  const bool is_captioners = cell == CellKind::lstm && score == ScoreKind::concat &&
                             concat_form == ConcatForm::full && !is_local() && !input_feeding &&
                             !copy;
  if (is_image_model() && !is_captioners) {
    refuse(
        "a model of pictures has LSTM cells, the concat score, and soft, hard or uniform "
        "attention, with neither --input-feeding nor --copy; leave out what differs");
  }
  if (input_feeding && architecture == Architecture::bahdanau) {
    refuse(
        "--input-feeding passes on Luong's attentional state, which Bahdanau's decoder does not "
        "have: its context enters the cell directly; leave the flag out");
  }
  if (input_feeding && !attends()) {
    refuse(
        "--input-feeding passes on the attentional state, and with --attention none there is "
        "none; leave one of the two out");
  }
  if (architecture == Architecture::luong && source_size() != hidden_size) {
    refuse(
        "the encoder's two directions share --hidden-size {} between them, so it must be even; "
        "change it, or add --no-bidirectional",
        hidden_size);
  }
  if (attends() && score == ScoreKind::dot && source_size() != hidden_size) {
    refuse(
        "--score dot needs states of one size, but the source's have {} and the decoder's {}; use "
        "--score general, or --no-bidirectional",
        source_size(), hidden_size);
  }
  if (tie_embeddings && output_size() != embedding_size) {
    refuse(
        "--tie-embeddings needs the decoder's output, of {}, to be as large as an embedding, of "
        "{}; change --embedding-size or {}",
        output_size(), embedding_size,
        architecture == Architecture::luong ? "--hidden-size" : "--maxout-size");
  }
  if (attention == AttentionKind::local_p && window == 0) {
    refuse("--attention local-p needs --window 1 or more, since its Gaussian has sigma = D / 2");
  }
}

Options NetworkSettings::structure() const {
  return values_of(*this)
      .erase("dropout")
      .erase("output-dropout")
      .erase("state-dropout")
      .erase("soft-share");
}

int NetworkSettings::direction_size() const {
  return architecture == Architecture::luong && bidirectional ? hidden_size / 2 : hidden_size;
}

int NetworkSettings::output_size() const {
  if (is_image_model()) return embedding_size;
  if (architecture == Architecture::luong) {
    return tie_embeddings && attends() ? embedding_size : hidden_size;
  }
  if (maxout_size > 0) return maxout_size;
  return tie_embeddings ? embedding_size : std::max(1, hidden_size / 2);
}

CellShape NetworkSettings::cell_shape(int size) const {
  return {cell, gru_reset, Bias{bias}, size, layer_norm, state_dropout};
}

ReadoutShape NetworkSettings::readout_shape() const {
  return {output_size(), Bias{bias}, copy ? source_size() : 0};
}

ScoreShape NetworkSettings::score_shape() const {
  const int layer_size = attention_size > 0 ? attention_size : hidden_size;
  return {.kind = score,
          .concat_form = concat_form,
          .query_size = hidden_size,
          .source_size = source_size(),
          .hidden_size = concat_form == ConcatForm::identity ? source_size() : layer_size,
          .slots = attention == AttentionKind::global ? location_slots : 2 * window + 1};
}

Window NetworkSettings::window_shape() const {
  if (attention == AttentionKind::local_m) return {WindowKind::monotonic, window};
  if (attention == AttentionKind::local_p) return {WindowKind::predicted, window, renormalize};
  return {};
}

}  // namespace regard
