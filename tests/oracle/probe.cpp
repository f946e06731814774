// Our side of the comparison with the oracle:
//
//   regard_probe FOLDER SMOOTHING GAIN [FLAG=VALUE...]
//
// It saves a random model for FOLDER/pairs.tsv as model.regard, with GAIN times Luong's start
// values. Each back end then loads that file, runs the pairs as one batch, and writes what it got
// to reference.safetensors or cpu.safetensors. For pictures, the sources name tensors of
// grids.safetensors. In a source, tags may follow a bar.
#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <map>

#include "../support/losses.h"
#include "backend/cpu/cpu.h"
#include "backend/reference/reference.h"
#include "base/fail.h"
#include "data/corpus.h"
#include "data/tokenizers/tokenizer_learning.h"
#include "model_file/model_file.h"
#include "models/teacher_forcing.h"
#include "nn/initialize.h"
#include "train/objectives/attention_losses.h"
#include "vision/feature_source.h"

namespace regard {
namespace {

using Pair = std::array<std::string, 2>;

struct Array {
  std::vector<int64_t> shape;
  std::vector<double> values;
};
using Results = std::map<std::string, Array>;

std::vector<Pair> read_pairs(const std::string& path) {
  std::ifstream file(path);
  std::vector<Pair> pairs;
  for (Pair pair; std::getline(file, pair[0], '\t') && std::getline(file, pair[1]);) {
    std::ranges::replace(pair[0], '|', '\t');
    pairs.push_back(pair);
  }
  if (pairs.empty()) refuse("{} holds no pairs", path);
  return pairs;
}

NetworkSettings parse_settings(std::span<const std::string> arguments) {
  Options chosen;
  for (const std::string& argument : arguments) {
    const size_t equals = argument.find('=');
    chosen.set(argument.substr(0, equals), argument.substr(equals + 1));
  }
  Layered<NetworkSettings> settings;
  settings.apply(chosen);
  settings->reconcile(settings);
  return *settings;
}

ModelFile random_model(const NetworkSettings& settings, std::span<const Pair> pairs, double gain) {
  const auto words = [&](size_t side, std::string_view Input::*part = &Input::text) {
    const ForEachLine lines = [&](const LineVisitor& visit) {
      for (const Pair& pair : pairs) visit(Input::of_line(pair[side], true).*part);
    };
    return learn_tokenizer({.kind = TokenKind::word}, lines).tokenizer;
  };
  ModelFile model{.settings = settings,
                  .text = {TokenKind::word, TokenKind::word},
                  .source = words(0),
                  .target = words(1)};
  if (settings.share_embeddings) model.source = model.target;
  if (pairs.front()[0].find('\t') != std::string::npos) model.tags = words(0, &Input::tags);
  model.network = make_network(settings, model.vocabulary_sizes());

  Weights& weights = model.network->weights();
  weights.allocate_values(DType::f32);
  initialize(weights, Initialization::uniform, Random(1));
  std::vector<double> values = download<double>(weights.values());
  for (double& value : values) value *= gain;
  upload<double>(weights.values(), values);
  // Behind a norm with so large a gain, every head would give one position all its weight.
  for (const Weight& weight : weights.all()) {
    if (weight.role != Role::gain || !settings.has_heads()) continue;
    Random random = Random(1).at(weight.name);
    for (int c = 0; c < weight.value.cols; ++c) weight.value.set(0, c, 0.5 + random.uniform());
  }
  return model;
}

Array dense(std::span<const AttentionRow> rows, size_t positions) {
  Array array{{std::ssize(rows), static_cast<int64_t>(positions)},
              std::vector<double>(rows.size() * positions)};
  for (size_t t = 0; t < rows.size(); ++t) {
    for (size_t s = 0; s < rows[t].weights.size(); ++s) {
      array.values.at(t * positions + rows[t].start + s) = rows[t].weights[s];
    }
  }
  return array;
}

Results run(Backend backend, const std::string& path, std::span<const Pair> pairs,
            double smoothing) {
  const ModelFile model = read_model(SafetensorsFile(path), backend.real);
  Weights& weights = model.network->weights();
  weights.allocate_gradients();
  weights.pack(backend);

  TextCorpus text(path, model.tags != nullptr);
  for (const auto& [source, target] : pairs) text.push_back(source, target);
  FeatureMaps grids;
  if (model.settings.is_image_model()) {
    grids = read_feature_file(std::filesystem::path(path).replace_filename("grids.safetensors"));
    text.set_features(grids);
  }
  const Corpus corpus = encode_corpus(text, model.codec(), 0).corpus;
  const std::vector<Example> examples = corpus.examples();

  Context cx(backend);
  cx.begin_training(std::nullopt);
  const double scale = 1.0 / static_cast<double>(examples.size());
  const TeacherForcing pass(cx, *model.network, examples, {smoothing, scale});
  const AttentionLosses losses{.doubly_stochastic = model.settings.is_image_model() ? 0.33 : 0};
  const double penalty = add_attention_losses(pass, losses, 0, scale).penalty;
  Results results{{"loss", {{1}, {scale * (testing::smoothed_loss(pass) + penalty)}}},
                  {"log_probabilities", {{std::ssize(examples)}, pass.log_probabilities()}}};
  for (int i = 0; i < std::ssize(examples); ++i) {
    const std::vector<AttentionRow> rows = pass.attention(i);
    const size_t positions = examples[i].features != nullptr
                                 ? examples[i].features->positions()
                                 : examples[i].source.size() + (model.network->reads_eos() ? 1 : 0);
    if (!rows.empty()) results[fmt::format("attention.{}", i)] = dense(rows, positions);
  }

  cx.backward();
  for (const Weight& weight : weights.all()) {
    Array gradient{{weight.grad.cols}, download<double>(weight.grad)};
    if (!weight.is_vector()) gradient.shape = {weight.grad.rows, weight.grad.cols};
    results["gradient." + weight.name] = std::move(gradient);
  }
  return results;
}

void write(const std::string& path, const Results& results) {
  std::vector<StoredTensor> tensors;
  for (const auto& [name, array] : results) {
    tensors.push_back({name, StoredType::f64, array.shape, std::as_bytes(std::span(array.values))});
  }
  write_safetensors(path, tensors, {});
}

void probe(std::span<const std::string> arguments) {
  if (arguments.size() < 3) refuse("usage: regard_probe FOLDER SMOOTHING GAIN [FLAG=VALUE...]");
  const std::string& folder = arguments[0];
  const double smoothing = std::stod(arguments[1]);
  const double gain = std::stod(arguments[2]);
  const std::vector<Pair> pairs = read_pairs(folder + "/pairs.tsv");
  const std::string model = folder + "/model.regard";
  save_model(model, random_model(parse_settings(arguments.subspan(3)), pairs, gain));
  write(folder + "/reference.safetensors",
        run(make_reference_backend(DType::f64), model, pairs, smoothing));
  write(folder + "/cpu.safetensors",
        run(make_cpu_backend({.precision = Precision::fp32}), model, pairs, smoothing));
}

}  // namespace
}  // namespace regard

int main(int argc, char** argv) try {
  regard::probe(std::vector<std::string>(argv + 1, argv + argc));
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
