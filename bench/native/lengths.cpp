// The time for each token at a given length of sequence, in training and in search.
// Usage: regard_lengths THREADS ATTENTION LENGTH...   It prints a line of JSON for each length.
#include <fmt/format.h>

#include <chrono>
#include <exception>
#include <string>
#include <vector>

#include "backend/cpu/cpu.h"
#include "nn/initialize.h"
#include "search/beam_search.h"

namespace regard {
namespace {

constexpr int kRows = 8;
constexpr int kVocabulary = 100;
constexpr int kBeam = 5;

// Short sequences are run again and again, so that each figure covers as many tokens.
template <class Run>
double microseconds_per_token(int length, const Run& run) {
  const int repeats = std::max(1, 1000 / length);
  const auto began = std::chrono::steady_clock::now();
  for (int i = 0; i < repeats; ++i) run();
  const std::chrono::duration<double, std::micro> passed = std::chrono::steady_clock::now() - began;
  return passed.count() / repeats / kRows / length;
}

void measure(Backend& backend, const Network& network, int length, bool warms_up) {
  Random random(1);
  std::vector<SearchInput> inputs;
  for (int r = 0; r < kRows; ++r) {
    std::vector<Token> tokens(length);
    for (Token& token : tokens) {
      token = kSpecialTokens + static_cast<Token>(random.below(kVocabulary - kSpecialTokens));
    }
    inputs.push_back(
        {.sources = {{std::move(tokens)}}, .min_length = length, .max_length = length});
  }
  std::vector<Example> examples;
  examples.reserve(inputs.size());
  for (const SearchInput& input : inputs) {
    examples.push_back({input.sources[0].tokens, input.sources[0].tokens, examples.size()});
  }

  Context cx(backend);
  const auto train = [&] {
    cx.begin_training(random);
    const TeacherForcing batch(cx, network, examples, {.gradient_scale = 1.0 / kRows});
    cx.backward();
  };
  BeamSearch beam(backend, {&network}, {.beam_size = kBeam});
  const auto search = [&] { beam(inputs); };
  if (warms_up) train();
  const double training = microseconds_per_token(length, train);
  if (warms_up) search();
  fmt::print(R"({{"length": {}, "training": {:.2f}, "search": {:.2f}}})"
             "\n",
             length, training, microseconds_per_token(length, search));
}

void run(const std::vector<std::string>& words) {
  Backend backend = make_cpu_backend({std::stoi(words.at(0)), Precision::automatic});
  const auto settings = read_settings<NetworkSettings>(
      {{"attention", words.at(1)}, {"hidden-size", "256"}, {"embedding-size", "128"}});
  const std::unique_ptr<Network> network = make_network(settings, {kVocabulary, kVocabulary});
  Weights& weights = network->weights();
  weights.allocate_values(backend.real);
  weights.allocate_gradients();
  initialize(weights, Initialization::glorot, Random(1));
  weights.pack(backend);
  for (size_t i = 2; i < words.size(); ++i) {
    const int length = std::stoi(words[i]);
    // Warming up takes the first touch of memory out. Beside a minute's attention, that is nothing.
    measure(backend, *network, length, settings.is_local() || length < 1000);
  }
}

}  // namespace
}  // namespace regard

int main(int argc, char** argv) try {
  regard::run({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
