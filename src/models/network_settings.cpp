#include "models/network_settings.h"

#include <algorithm>

#include "base/fail.h"
#include "tokenize/tokenizer.h"

namespace regard {

void NetworkSettings::declare(SettingList& list) {
  constexpr int kLargest = 16384;
  constexpr int kMostMembers = 32;
  const auto reads_pictures = [this] { return is_image_model(); };
  const auto is_bahdanau = [this] { return architecture == Architecture::bahdanau; };
  const auto is_concat = [this] { return attends() && score == ScoreKind::concat; };

  list.group("Model");
  list.add("architecture", architecture, {"luong", "bahdanau", "xu", "transducer"},
           "Attend after the state is updated (luong), before it (bahdanau), to a picture (xu), or "
           "by a pointer that moves through a word (transducer)")
      .from_data();
  list.add("members", members, {1, kMostMembers},
           "Networks that are trained side by side, and answer together as an ensemble")
      .from_data();
  list.add("cell", cell, {"lstm", "gru"}, "The recurrent cell");
  list.add("layers", layers, {1, 16}, "Recurrent layers on each side; 1 with no preset")
      .from_data();
  list.add("encoder-cell", encoder_cell, {"lstm", "gru"}, "In place of --cell, for that side")
      .yields_to("--images", reads_pictures);
  list.add("decoder-cell", decoder_cell, {"lstm", "gru"}, "The same for the decoder");
  list.add("encoder-layers", encoder_layers, {1, 16}, "In place of --layers, for that side")
      .from_data()
      .yields_to("--images", reads_pictures);
  list.add("decoder-layers", decoder_layers, {1, 16}, "The same for the decoder");
  list.add("embedding-size", embedding_size, {1, kLargest}, "Size of a token's embedding")
      .from_data();
  list.add("hidden-size", hidden_size, {1, kLargest},
           "Size of the decoder's state. Luong's encoder shares it between its directions; "
           "Bahdanau's has it for each")
      .from_data();
  list.add("bidirectional", bidirectional, "Read the source in both directions")
      .yields_to("--images", reads_pictures);
  list.add("reverse-source", reverse_source, "Read the source from its last token to its first")
      .yields_to("--images", reads_pictures);
  list.add("bias", bias, "Give cells and output layers a bias");
  list.add("dropout", dropout, {0, 0.95}, "Share of each recurrent layer's input that is dropped")
      .from_data()
      .tunable();
  list.add("output-dropout", output_dropout, "Apply dropout before the softmax too").tunable();
  list.add("state-dropout", state_dropout, {0, 0.95},
           "Share of each cell's own state that is dropped, alike at every step")
      .from_data()
      .tunable();
  list.add("layer-norm", layer_norm, "Normalise the gates of every cell").from_data();
  list.add("output-norm", output_norm, "Normalise Luong's attentional state, in place of its tanh")
      .from_data();
  list.add("tie-embeddings", tie_embeddings, "Use the target embeddings as the output layer too")
      .from_data();
  list.add("stand-ins", stand_ins,
           "Read numbers, names, addresses and the like as stand-ins, which come out whole, and "
           "each word in its usual case")
      .from_data();
  list.add("copy", copy, "Let the output copy source tokens, also those never seen in training")
      .from_data();
  list.add("gru-reset", gru_reset, {"before", "after"},
           "Reset before the recurrent product, as Bahdanau does, or after it, as cuDNN does")
      .needs("--cell gru",
             [this] { return encoder().cell == CellKind::gru || decoder().cell == CellKind::gru; });
  list.add("step-order", step_order, {"body", "appendix", "released", "conditional"},
           "Follow the main text of Bahdanau's paper, its appendix or its released code, or attend "
           "between two updates, as the conditional GRU does")
      .needs("--architecture bahdanau", is_bahdanau);
  list.add("maxout-size", maxout_size, {1, kLargest},
           "Outputs of Bahdanau's maxout layer; by default half the hidden size")
      .needs("--architecture bahdanau", is_bahdanau);

  list.group("Attention");
  list.add("attention", attention,
           {"none", "global", "local-m", "local-p", "hard", "soft", "uniform"},
           "Attend nowhere, everywhere, around the target position, or around a predicted one; in "
           "a picture, to one place, to all by weight, or to all alike");
  list.add("score", score, kScoreNames,
           "How a source position is scored; concat is Bahdanau's additive score")
      .needs("attention", [this] { return attends(); });
  list.add("input-feeding", input_feeding, "Feed each attentional state to the next step");
  list.add("window", window, {0, 10000}, "D: a local window reaches this far to either side")
      .needs("--attention local-m or local-p", [this] { return is_local(); });
  list.add("renormalize", renormalize,
           "Make local-p's weights sum to 1 after the Gaussian, which the paper does not")
      .needs("--attention local-p", [this] { return attention == AttentionKind::local_p; });
  list.add("concat-form", concat_form, {"full", "identity"},
           "Give concat a matrix on the source state, or none, as in Luong's experiments")
      .needs("--score concat", is_concat);
  list.add("attention-size", attention_size, {1, kLargest},
           "Size of concat's hidden layer, or the transducer's; by default the hidden size")
      .needs("--score concat and --concat-form full",
             [=, this] { return is_concat() && concat_form == ConcatForm::full; });
  list.add("location-slots", location_slots, {1, kLargest},
           "Source positions that the global location score can reach")
      .needs("--attention global and --score location",
             [this] { return attention == AttentionKind::global && score == ScoreKind::location; });
  list.add("foresight", foresight,
           "Attend again once a token is known, for heat maps and links; it needs guidance")
      .from_data();

  list.group("Pictures");
  list.add("feature-size", feature_size, {1, kLargest},
           "Features at each place; found from the data")
      .needs("--images", reads_pictures);
  list.add("gate", gate, "Let the state scale what attention brings")
      .needs("--images", reads_pictures);
  list.add("output-tanh", output_tanh,
           "Squash the sum before the softmax, as the authors' code does")
      .needs("--images", reads_pictures);
  list.add("soft-share", soft_share, {0, 1},
           "Of the captions that hard attention trains with the expectation")
      .tunable()
      .needs("--attention hard", [this] { return attention == AttentionKind::hard; });
}

void NetworkSettings::reconcile(SettingList& list) {
  if (architecture == Architecture::bahdanau) list.set_default(cell, CellKind::gru);
  if (architecture != Architecture::luong) {
    list.set_default(score, ScoreKind::concat);
    list.set_default(input_feeding, false);
  }
  if (attention == AttentionKind::soft) attention = AttentionKind::global;
  if (attention == AttentionKind::uniform && is_image_model()) attention = AttentionKind::none;
  const bool can_feed = architecture == Architecture::luong && attends();
  if (!can_feed && !list.is_deliberate(input_feeding)) input_feeding = false;
  if (!can_have_foresight() && !list.is_deliberate(foresight)) foresight = false;

  if (!can_feed && !list.is_deliberate(output_norm)) output_norm = false;

  // A model's file has --cell and --layers for the decoder, and the encoder's only if they differ.
  const StackSettings reader = is_image_model() ? decoder() : encoder();
  const StackSettings writer = decoder();
  cell = writer.cell;
  layers = writer.layers;
  encoder_cell = reader.cell != cell ? reader.cell : CellKind::unset;
  encoder_layers = reader.layers != layers ? reader.layers : 0;
  decoder_cell = CellKind::unset;
  decoder_layers = 0;
  check();
}

void NetworkSettings::check() const {
  if (attention == AttentionKind::soft || attention == AttentionKind::uniform ||
      (attention == AttentionKind::hard && !is_image_model())) {
    refuse("--attention hard and uniform are for pictures; add --images, or choose another");
  }
  const bool is_captioners = decoder().cell == CellKind::lstm && score == ScoreKind::concat &&
                             concat_form == ConcatForm::full && !is_local() && !input_feeding &&
                             !copy;
  if (is_image_model() && !is_captioners) {
    refuse(
        "a model of pictures has LSTM cells, the concat score, and soft, hard or uniform "
        "attention, with neither --input-feeding nor --copy; leave out what differs");
  }
  if (is_image_model() && members > 1) refuse("--members is for text; leave it out for pictures");
  const bool is_pointers = attention == AttentionKind::global && score == ScoreKind::concat &&
                           concat_form == ConcatForm::full && !input_feeding && !tie_embeddings &&
                           !stand_ins;
  if (is_transducer() && !is_pointers) {
    refuse(
        "a transducer has its pointer in place of attention, so it takes none of --attention, "
        "--score, --concat-form, --input-feeding, --tie-embeddings and --stand-ins; leave out "
        "what differs");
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
  if (output_norm && (architecture != Architecture::luong || !attends())) {
    refuse("--output-norm is for --architecture luong with attention; leave it out");
  }
  if (foresight && !can_have_foresight()) {
    refuse("--foresight is for --architecture luong with --attention global; leave it out");
  }
  if (attention == AttentionKind::local_p && window == 0) {
    refuse("--attention local-p needs --window 1 or more, since its Gaussian has sigma = D / 2");
  }
}

int NetworkSettings::direction_size() const {
  const bool shares = architecture == Architecture::luong || is_transducer();
  return shares && bidirectional ? std::max(1, hidden_size / 2) : hidden_size;
}

int NetworkSettings::output_size() const {
  if (is_image_model()) return embedding_size;
  if (is_transducer()) return attention_size > 0 ? attention_size : hidden_size;
  if (architecture == Architecture::luong) {
    return tie_embeddings && attends() ? embedding_size : hidden_size;
  }
  if (maxout_size > 0) return maxout_size;
  return tie_embeddings ? embedding_size : std::max(1, hidden_size / 2);
}

StackSettings NetworkSettings::encoder() const {
  return {encoder_cell != CellKind::unset ? encoder_cell : cell,
          encoder_layers > 0 ? encoder_layers : layers};
}

StackSettings NetworkSettings::decoder() const {
  return {decoder_cell != CellKind::unset ? decoder_cell : cell,
          decoder_layers > 0 ? decoder_layers : layers};
}

EncoderShape NetworkSettings::encoder_shape(int vocabulary, int languages,
                                            int condition_size) const {
  return {
      .vocabulary = vocabulary,
      .embedding_size = embedding_size,
      .layers = encoder().layers,
      .cell = {encoder().cell, gru_reset, Bias{bias}, direction_size(), layer_norm, state_dropout},
      .bidirectional = bidirectional,
      .reverse_source = reverse_source,
      .eos = architecture != Architecture::luong ? std::optional(kEos) : std::nullopt,
      .dropout = dropout,
      .languages = languages,
      .condition_size = condition_size};
}

CellShape NetworkSettings::decoder_cell_shape() const {
  return {decoder().cell, gru_reset, Bias{bias}, hidden_size, layer_norm, state_dropout};
}

ReadoutShape NetworkSettings::readout_shape() const {
  return {output_size(), Bias{bias}, copy || stand_ins ? source_size() : 0};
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
