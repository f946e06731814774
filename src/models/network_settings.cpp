#include "models/network_settings.h"

#include <algorithm>
#include <numeric>

#include "base/fail.h"
#include "tokenize/tokenizer.h"

namespace regard {
namespace {

constexpr int kLargest = 16384;

}  // namespace

void NetworkSettings::declare(SettingList& list) {
  constexpr int kMostMembers = 32;
  const auto reads_pictures = [this] { return is_image_model(); };
  const auto reads_in_order = [this] {
    return !is_image_model() && !encoder().attends_to_itself();
  };
  const auto has_cells = [this] {
    return !encoder().attends_to_itself() || !decoder().attends_to_itself();
  };
  const std::initializer_list<std::string_view> cells{"lstm", "gru", "ssru", "self-attention"};
  const auto is_bahdanau = [this] { return architecture == Architecture::bahdanau; };
  const auto is_concat = [this] { return attends() && score == ScoreKind::concat; };

  list.group("Model");
  list.add("architecture", architecture, {"luong", "bahdanau", "xu", "transducer", "transformer"},
           "Attend after the state is updated (luong), before it (bahdanau), to a picture (xu), "
           "by a pointer that moves through a word (transducer), or in every layer (transformer)")
      .from_data();
  list.add("members", members, {1, kMostMembers},
           "Networks that are trained side by side, and answer together as an ensemble")
      .from_data();
  list.add("cell", cell, cells,
           "The recurrent cell; a transformer has self-attention in its place");
  list.add("layers", layers, {1, 16},
           "Layers on each side; with no preset 1, or 3 for a transformer")
      .from_data();
  list.add("encoder-cell", encoder_cell, cells, "In place of --cell, for that side")
      .yields_to("--images", reads_pictures);
  list.add("decoder-cell", decoder_cell, cells, "The same for the decoder");
  list.add("encoder-layers", encoder_layers, {1, 16}, "In place of --layers, for that side")
      .from_data()
      .yields_to("--images", reads_pictures);
  list.add("decoder-layers", decoder_layers, {1, 16}, "The same for the decoder");
  list.add("embedding-size", embedding_size, {1, kLargest}, "Size of a token's embedding")
      .from_data()
      .yields_to("--architecture transformer, whose embeddings have --hidden-size",
                 [this] { return is_transformer(); });
  list.add("hidden-size", hidden_size, {1, kLargest},
           "Size of the decoder's state. Luong's encoder shares it between its directions; "
           "Bahdanau's has it for each")
      .from_data();
  list.add("bidirectional", bidirectional, "Read the source in both directions")
      .needs("a recurrent encoder", reads_in_order);
  list.add("reverse-source", reverse_source, "Read the source from its last token to its first")
      .needs("a recurrent encoder", reads_in_order);
  list.add("bias", bias, "Give cells and output layers a bias");
  list.add("dropout", dropout, {0, 0.95},
           "Share of each recurrent layer's input, or each Transformer layer's output, that is "
           "dropped")
      .from_data()
      .tunable();
  list.add("output-dropout", output_dropout, "Apply dropout before the softmax too").tunable();
  list.add("state-dropout", state_dropout, {0, 0.95},
           "Share of each cell's own state that is dropped, alike at every step")
      .needs("recurrent cells", has_cells)
      .from_data()
      .tunable();
  list.add("layer-norm", layer_norm, "Normalise the gates of every cell")
      .needs("recurrent cells", has_cells)
      .from_data();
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

  declare_heads(list);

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

void NetworkSettings::declare_heads(SettingList& list) {
  constexpr std::string_view kNeeded =
      "--architecture transformer or --encoder-cell self-attention";
  const auto is_used = [this] { return has_heads(); };
  list.group("Transformer");
  list.add("heads", heads, {1, 256}, "Heads of each attention, which share --hidden-size")
      .from_data()
      .needs(kNeeded, is_used);
  list.add("feed-forward-size", feed_forward_size, {1, 4 * kLargest},
           "Inner size of each feed-forward layer")
      .from_data()
      .needs(kNeeded, is_used);
  list.add("pre-norm", pre_norm,
           "Normalise each sublayer's input, and not the residual sum as the paper does")
      .needs(kNeeded, is_used);
  list.add("share-embeddings", share_embeddings,
           "Give both sides one vocabulary, and one matrix of embeddings")
      .from_data();
}

void NetworkSettings::reconcile_transformer(SettingList& list) {
  // What a preset says of its own paper's network gives way.
  const auto prefer = [&]<class T>(T& field, T value) {
    list.set_default(field, value);
    if (list.origin(field) == Origin::preset && list.is_given(architecture)) field = value;
  };
  prefer(cell, CellKind::self_attention);
  prefer(attention, AttentionKind::global);
  prefer(score, ScoreKind::dot);
  prefer(output_dropout, false);
  embedding_size = hidden_size;
}

void NetworkSettings::reconcile_heads(const SettingList& list) {
  const NetworkSettings usual;
  if (!has_heads()) {
    heads = usual.heads;
    pre_norm = usual.pre_norm;
  }
  feed_forward_size = has_heads() ? inner_size() : usual.feed_forward_size;
  if (has_heads() && !list.is_given(heads)) heads = std::gcd(heads, hidden_size);
  const bool attends_to_itself = encoder().attends_to_itself();
  if (attends_to_itself) {
    bidirectional = true;
    reverse_source = false;
  }
  if (!(is_transformer() && attends_to_itself) && !list.is_deliberate(share_embeddings))
    share_embeddings = false;
}

void NetworkSettings::reconcile(SettingList& list) {
  if (architecture == Architecture::bahdanau) list.set_default(cell, CellKind::gru);
  if (architecture != Architecture::luong) {
    list.set_default(score, ScoreKind::concat);
    list.set_default(input_feeding, false);
  }
  if (is_transformer()) reconcile_transformer(list);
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
  reconcile_heads(list);
  check();
}

void NetworkSettings::check_heads() const {
  if (decoder().attends_to_itself() && !is_transformer()) {
    refuse(
        "only a Transformer's decoder attends to itself; use --architecture transformer, or "
        "--encoder-cell self-attention for the encoder alone");
  }
  if (encoder().attends_to_itself() && is_transducer())
    refuse("a transducer's encoder is recurrent; leave out --encoder-cell self-attention");
  if (is_transformer() &&
      (attention != AttentionKind::global || score != ScoreKind::dot || input_feeding)) {
    refuse(
        "a Transformer has scaled dot-product attention over the whole source, so it takes none of "
        "--attention, --score and --input-feeding; leave out what differs");
  }
  if (is_transformer() && embedding_size != hidden_size)
    refuse("a Transformer's embeddings have its --hidden-size; leave out --embedding-size");
  if (has_heads() && hidden_size % heads != 0) {
    refuse("--heads {} must share --hidden-size {} equally; make that a multiple of it", heads,
           hidden_size);
  }
  if (share_embeddings && !(is_transformer() && encoder().attends_to_itself()))
    refuse(
        "--share-embeddings is for --architecture transformer with its own encoder; leave it out");
}

void NetworkSettings::check() const {
  check_heads();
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
  if ((architecture == Architecture::luong || is_transformer()) && source_size() != hidden_size) {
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
  const bool shares = architecture == Architecture::luong || is_transducer() || is_transformer();
  return shares && bidirectional ? std::max(1, hidden_size / 2) : hidden_size;
}

int NetworkSettings::source_size() const {
  return encoder().attends_to_itself() ? hidden_size : (bidirectional ? 2 : 1) * direction_size();
}

int NetworkSettings::output_size() const {
  if (is_image_model() || is_transformer()) return embedding_size;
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
