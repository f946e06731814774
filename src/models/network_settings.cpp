#include "models/network_settings.h"

#include "base/fail.h"

namespace regard {

void NetworkSettings::declare(SettingList& list) {
  constexpr int kLargest = 16384;
  list.group("Model");
  list.add("architecture", architecture, {"luong", "bahdanau"},
           "Attend after the state is updated (luong) or before it (bahdanau)");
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
  list.add("gru-reset", gru_reset, {"before", "after"},
           "Reset before the recurrent product, as Bahdanau does, or after it, as cuDNN does");
  list.add("step-order", step_order, {"body", "appendix", "released"},
           "Follow the main text of Bahdanau's paper, its appendix, or its released code");
  list.add("maxout-size", maxout_size, {1, kLargest},
           "Outputs of Bahdanau's maxout layer; by default half the hidden size");

  list.group("Attention");
  list.add("attention", attention, {"none", "global", "local-m", "local-p"},
           "Attend nowhere, everywhere, around the target position, or around a predicted one");
  list.add("score", score, {"dot", "general", "concat", "location"},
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
}

NetworkSettings NetworkSettings::defaults_for(Architecture architecture) {
  if (architecture == Architecture::luong) return {};
  return {.architecture = architecture,
          .cell = CellKind::gru,
          .score = ScoreKind::concat,
          .input_feeding = false};
}

std::vector<std::string> NetworkSettings::reconcile(const Options& chosen) {
  const bool luong = architecture == Architecture::luong;
  if (!chosen.contains("input-feeding") && !(luong && attends())) input_feeding = false;
  check();

  std::vector<std::string> warnings;
  const auto needs = [&](const std::string& flag, bool met, std::string_view requirement) {
    if (chosen.contains(flag) && !met) {
      warnings.push_back(fmt::format("--{} has no effect without {}", flag, requirement));
    }
  };
  const bool concat = attends() && score == ScoreKind::concat;
  needs("score", attends(), "attention");
  needs("window", attends() && attention != AttentionKind::global,
        "--attention local-m or local-p");
  needs("renormalize", attention == AttentionKind::local_p, "--attention local-p");
  needs("concat-form", concat, "--score concat");
  needs("attention-size", concat && concat_form == ConcatForm::full,
        "--score concat and --concat-form full");
  needs("location-slots", attention == AttentionKind::global && score == ScoreKind::location,
        "--attention global and --score location");
  needs("gru-reset", cell == CellKind::gru, "--cell gru");
  needs("step-order", !luong, "--architecture bahdanau");
  needs("maxout-size", !luong, "--architecture bahdanau");
  return warnings;
}

void NetworkSettings::check() const {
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
  if (attention == AttentionKind::local_p && window == 0) {
    refuse("--attention local-p needs --window 1 or more, since its Gaussian has sigma = D / 2");
  }
}

int NetworkSettings::direction_size() const {
  return architecture == Architecture::luong && bidirectional ? hidden_size / 2 : hidden_size;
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
