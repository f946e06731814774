#pragma once

#include <string>

#include "backend/cpu/cpu.h"
#include "model_file/model_file.h"
#include "properties/texts.h"
#include "regard/regard.h"
#include "support/networks.h"
#include "support/scratch.h"

// Generators of models, and of what to ask of them. Each must be called inside a property.
namespace regard::testing {

// A network of any kind, with random weights and tokenisers for these lines.
inline ModelFile any_model(const Lines& sources, TokenKind source_tokens, const Lines& targets,
                           TokenKind target_tokens) {
  static Backend backend = make_cpu_backend({.threads = 1, .precision = Precision::fp32});
  // Sizes on either side of a vector's width. What a kind needs comes later, and wins.
  const std::string sizes = *rc::gen::elementOf(
      Lines{"", "hidden-size=18 embedding-size=7 ", "hidden-size=34 embedding-size=17 window=2 "});
  ModelFile model{.settings = tiny_settings(sizes + *rc::gen::elementOf(network_kinds())),
                  .text = {source_tokens, target_tokens},
                  .source = learnt_from(sources, source_tokens),
                  .target = learnt_from(targets, target_tokens)};
  model.network =
      random_network(model.settings, model.vocabulary_sizes(), backend, *between(1, 1'000'000));
  return model;
}

inline std::string file_of(const ModelFile& model) {
  const Scratch scratch;
  save_model(scratch.path("model"), model);
  return scratch.read("model");
}

// In full precision or in int8. Products in bf16 are left out, since AMX's depend on the batch.
inline std::string any_file_of(ModelFile& model) {
  model.quantized = *rc::gen::arbitrary<bool>();
  return file_of(model);
}

inline Model opened(const std::string& file, int threads = 1) {
  return Model::from_bytes(file, {{"threads", std::to_string(threads)}, {"precision", "fp32"}});
}

inline Options any_search() {
  const int beam_size = *between(1, 6);
  return {{"beam-size", std::to_string(beam_size)},
          {"n-best", std::to_string(*between(1, beam_size))},
          {"length-penalty", *rc::gen::elementOf(Lines{"0", "0.6", "1"})},
          {"min-length-ratio", *rc::gen::elementOf(Lines{"0", "0.5"})},
          {"max-length-ratio", "1"},
          {"max-length-margin", std::to_string(*between(1, 4))}};
}

}  // namespace regard::testing
