// Presets spell out even what equals a default, so that they keep their meaning if one changes.
#include "autoconfig/train_settings.h"

namespace regard {
namespace {

// The workload that speed is measured on.
Options reference() {
  return {{"tokens", "word"},          {"min-count", "2"},         {"max-length", "100"},
          {"architecture", "luong"},   {"cell", "lstm"},           {"layers", "1"},
          {"embedding-size", "256"},   {"hidden-size", "512"},     {"bidirectional", "true"},
          {"reverse-source", "false"}, {"bias", "true"},           {"attention", "global"},
          {"score", "general"},        {"input-feeding", "true"},  {"dropout", "0.3"},
          {"output-dropout", "true"},  {"label-smoothing", "0.1"}, {"initialization", "uniform"},
          {"optimizer", "adam"},       {"learning-rate", "0.002"}, {"clip", "5"},
          {"schedule", "epoch-decay"}, {"decay-from-epoch", "7"},  {"decay-factor", "0.5"},
          {"batch-size", "64"},        {"epochs", "10"},           {"patience", "0"},
          {"valid-tokenize", "none"},  {"beam-size", "5"},         {"length-penalty", "1"}};
}

// Luong et al. (2015), section 4.1, with the best single model of table 1. The lack of biases and
// the length limits are those of the authors' code.
Options luong() {
  return {{"tokens", "word"},
          {"vocabulary-size", "50000"},
          {"max-length", "50"},
          {"architecture", "luong"},
          {"cell", "lstm"},
          {"layers", "4"},
          {"embedding-size", "1000"},
          {"hidden-size", "1000"},
          {"bidirectional", "false"},
          {"reverse-source", "true"},
          {"bias", "false"},
          {"attention", "local-p"},
          {"window", "10"},
          {"score", "general"},
          {"input-feeding", "true"},
          {"dropout", "0.2"},
          {"output-dropout", "false"},
          {"label-smoothing", "0"},
          {"initialization", "uniform"},
          {"optimizer", "sgd"},
          {"learning-rate", "1"},
          {"clip", "5"},
          {"schedule", "epoch-decay"},
          {"decay-from-epoch", "9"},
          {"decay-factor", "0.5"},
          {"batch-size", "128"},
          {"epochs", "12"},
          {"patience", "0"},
          {"beam-size", "10"},
          {"length-penalty", "0"},
          {"min-length-ratio", "0.5"},
          {"max-length-ratio", "1.5"},
          {"max-length-margin", "0"}};
}

// Bahdanau et al. (2015), section 4.2 and appendices A.2.3 and B: RNNsearch-50. The attention
// layer and the maxout layer follow the hidden size. Search is that of the authors' code.
Options bahdanau() {
  return {{"tokens", "word"},
          {"vocabulary-size", "30000"},
          {"max-length", "50"},
          {"architecture", "bahdanau"},
          {"cell", "gru"},
          {"gru-reset", "before"},
          {"step-order", "body"},
          {"layers", "1"},
          {"embedding-size", "620"},
          {"hidden-size", "1000"},
          {"bidirectional", "true"},
          {"reverse-source", "false"},
          {"bias", "true"},
          {"attention", "global"},
          {"score", "concat"},
          {"dropout", "0"},
          {"label-smoothing", "0"},
          {"initialization", "bahdanau"},
          {"optimizer", "adadelta"},
          {"learning-rate", "1"},
          {"clip", "1"},
          {"schedule", "constant"},
          {"batch-size", "80"},
          {"sort-batches", "20"},
          {"reshuffle", "false"},
          {"beam-size", "10"},
          {"length-penalty", "0"},
          {"min-length-ratio", "0.5"},
          {"max-length-ratio", "3"},
          {"max-length-margin", "0"}};
}

// Xu et al. (2015). The paper gives no sizes, and these suit a processor. The dropout is that of
// the authors' code, and the penalty's weight equals theirs. With their small start values, Adam
// saturates the output's tanh and learns nothing more.
Options show_attend_tell() {
  return {{"architecture", "xu"},
          {"attention", "global"},
          {"gate", "true"},
          {"output-tanh", "true"},
          {"layers", "1"},
          {"embedding-size", "256"},
          {"hidden-size", "512"},
          {"attention-size", "256"},
          {"dropout", "0.5"},
          {"label-smoothing", "0"},
          {"doubly-stochastic", "0.33"},
          {"initialization", "glorot"},
          {"optimizer", "adam"},
          {"learning-rate", "0.002"},
          {"clip", "5"},
          {"schedule", "linear"},
          {"patience", "0"},
          {"max-length", "100"},
          {"valid-metric", "bleu"},
          {"beam-size", "5"},
          {"length-penalty", "0"},
          {"max-length-ratio", "0"},
          {"max-length-margin", "100"},
          {"min-length-ratio", "1"}};
}

// Vaswani et al. (2017), sections 5 and 6.1, and the base model of table 3. The rate is the peak of
// eq. 3. The cells are left out, since --architecture decides them.
Options transformer() {
  return {{"tokens", "subword"},
          {"subwords", "37000"},
          {"architecture", "transformer"},
          {"layers", "6"},
          {"hidden-size", "512"},
          {"feed-forward-size", "2048"},
          {"heads", "8"},
          {"pre-norm", "false"},
          {"tie-embeddings", "true"},
          {"share-embeddings", "true"},
          {"bias", "true"},
          {"dropout", "0.1"},
          {"label-smoothing", "0.1"},
          {"initialization", "glorot"},
          {"optimizer", "adam"},
          {"adam-beta2", "0.98"},
          {"learning-rate", "0.0007"},
          {"clip", "0"},
          {"schedule", "inverse-sqrt"},
          {"warmup-steps", "4000"},
          {"batch-tokens", "25000"},
          {"max-steps", "100000"},
          {"patience", "0"},
          {"beam-size", "4"},
          {"length-penalty", "0.6"},
          {"max-length-ratio", "1"},
          {"max-length-margin", "50"}};
}

// The sizes are those of Wu et al. (2021). Their batches of 8,192 tokens suit a GPU, so the recipe
// is our own.
Options transformer_tiny() {
  return {{"tokens", "subword"},
          {"subwords", "8000"},
          {"architecture", "transformer"},
          {"layers", "4"},
          {"hidden-size", "128"},
          {"feed-forward-size", "256"},
          {"heads", "4"},
          {"pre-norm", "true"},
          {"tie-embeddings", "true"},
          {"share-embeddings", "true"},
          {"bias", "true"},
          {"dropout", "0.25"},
          {"label-smoothing", "0.1"},
          {"initialization", "glorot"},
          {"optimizer", "adam"},
          {"adam-beta2", "0.98"},
          {"learning-rate", "0.005"},
          {"weight-decay", "0.05"},
          {"balance", "true"},
          {"clip", "0"},
          {"schedule", "linear"},
          {"warmup-steps", "400"},
          {"batch-size", "128"},
          {"epochs", "80"},
          {"patience", "0"},
          {"beam-size", "5"},
          {"length-penalty", "1"}};
}

}  // namespace

void declare_preset(SettingList& list, Preset& preset) {
  list.add("preset", preset,
           {"none", "reference", "luong", "bahdanau", "encdec", "show-attend-tell", "transformer",
            "transformer-tiny"},
           "Start from the benchmark's settings or a paper's; other flags beat them");
}

Options preset_options(Preset preset) {
  switch (preset) {
    case Preset::none:
      break;
    case Preset::reference:
      return reference();
    case Preset::luong:
      return luong();
    case Preset::bahdanau:
      return bahdanau();
    case Preset::encdec:  // the same paper's RNNencdec-50
      return bahdanau().override_with({{"attention", "none"}, {"bidirectional", "false"}});
    case Preset::show_attend_tell:
      return show_attend_tell();
    case Preset::transformer:
      return transformer();
    case Preset::transformer_tiny:
      return transformer_tiny();
  }
  return {};
}

}  // namespace regard
