#pragma once

#include <algorithm>
#include <cctype>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

#include "models/network.h"

namespace regard::testing {

// From text such as "attention=local-p score=dot". A later word replaces an earlier one.
inline Options parse_flags(const std::string& flags) {
  Options options;
  std::istringstream words(flags);
  for (std::string word; words >> word;) {
    const size_t equals = word.find('=');
    options.set(word.substr(0, equals), word.substr(equals + 1));
  }
  return options;
}

// Every kind of network, as flags for tiny_settings().
inline std::vector<std::string> network_kinds() {
  std::vector<std::string> kinds;
  for (const std::string window : {"global", "local-m", "local-p"}) {
    for (const std::string_view score : kScoreNames) {
      kinds.push_back("attention=" + window + " score=" + std::string(score));
    }
  }
  kinds.insert(
      kinds.end(),
      {"attention=none", "input-feeding=false", "bidirectional=false", "reverse-source=true",
       "layers=2", "cell=gru", "cell=gru gru-reset=after", "score=concat concat-form=identity",
       "attention=local-p renormalize=true",
       "attention=local-p layers=2 bidirectional=false reverse-source=true bias=false",
       "layer-norm=true", "cell=gru layer-norm=true hidden-size=8", "tie-embeddings=true",
       "copy=true", "foresight=true", "output-norm=true hidden-size=8",
       "encoder-layers=3 decoder-layers=2 decoder-cell=gru", "decoder-layers=2 encoder-cell=gru"});
  for (const std::string rest :
       {"step-order=body", "step-order=appendix", "step-order=released",
        "attention=none bidirectional=false", "attention=none step-order=released", "cell=lstm",
        "layers=2 step-order=released", "attention=local-m reverse-source=true",
        "attention=local-p", "step-order=conditional", "step-order=conditional layers=2 cell=lstm",
        "tie-embeddings=true embedding-size=3 copy=true", "encoder-layers=2 encoder-cell=lstm",
        "decoder-layers=2"}) {
    kinds.push_back("architecture=bahdanau " + rest);
  }
  kinds.insert(kinds.end(),
               {"architecture=transducer", "architecture=transducer copy=true layers=2",
                "cell=ssru", "encoder-cell=self-attention hidden-size=8",
                "architecture=bahdanau encoder-cell=self-attention hidden-size=8 pre-norm=false"});
  for (const std::string rest :
       {"layers=2", "pre-norm=false layers=3",
        "tie-embeddings=true share-embeddings=true copy=true", "decoder-cell=ssru layers=2",
        "encoder-cell=lstm decoder-cell=gru"}) {
    kinds.push_back("architecture=transformer hidden-size=8 " + rest);
  }
  return kinds;
}

// For INSTANTIATE_TEST_SUITE_P(, Suite, ValuesIn(network_kinds()), KindName()).
struct KindName {
  std::string operator()(const auto& info) const {
    std::string name = info.param;
    std::replace_if(
        name.begin(), name.end(), [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    return name;
  }
};

inline Layered<NetworkSettings> network_settings(const std::string& flags) {
  Layered<NetworkSettings> settings;
  settings.apply(parse_flags(flags));
  settings->reconcile(settings);
  return settings;
}

// The window and the location score both fall short of a source of six tokens.
inline NetworkSettings tiny_settings(const std::string& flags) {
  return *network_settings(
      "embedding-size=3 hidden-size=4 attention-size=5 maxout-size=3 window=1 location-slots=5 "
      "heads=2 " +
      flags);
}

// Ready for training or search on `backend`. Unlike real start values, its weights are all large
// enough to matter. They are the same numbers in single and double precision.
inline std::unique_ptr<Network> random_network(const NetworkSettings& settings,
                                               VocabularySizes sizes, Backend& backend,
                                               uint64_t seed = 1) {
  std::unique_ptr<Network> network = make_network(settings, sizes);
  Weights& weights = network->weights();
  weights.allocate_values(backend.real);
  weights.allocate_gradients();
  for (const Weight& weight : weights.all()) {
    Random random = Random(seed).at(weight.name);
    std::vector<float> values(weight.value.size());
    for (float& value : values) value = static_cast<float>(2 * random.uniform() - 1);
    upload<float>(weight.value, values);
  }
  weights.pack(backend);
  return network;
}

}  // namespace regard::testing
