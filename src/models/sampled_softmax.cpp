#include "models/sampled_softmax.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace regard {

void SampledSoftmax::draw(std::span<const Example> batch, int vocabulary, int size, Random random) {
  std::vector<bool> certain(vocabulary);
  int64_t taken = 0;
  const auto take = [&](Token token) {
    if (token < 0 || token >= vocabulary || certain[token]) return;
    certain[token] = true;
    ++taken;
  };
  take(kEos);
  for (const Example& example : batch) {
    std::ranges::for_each(example.target, take);
    std::ranges::for_each(example.copies, take);
  }
  // Tokens are numbered from the commonest. Few sizes occur, since each may need its own plan.
  const int64_t total = std::min<int64_t>(vocabulary, round_up<int64_t>(taken * 4 / 3 + 1, size));
  Token commonest = 0;
  while (taken < total / 2) take(commonest++);

  const int64_t rest = vocabulary - taken;
  const int64_t samples = total - taken;
  int64_t progress = rest > 0 ? static_cast<int64_t>(random.below(rest)) : 0;
  const double offset =
      rest > 0 ? std::log(static_cast<double>(rest) / static_cast<double>(samples)) : 0;
  candidates = {};
  for (Token token = 0; token < vocabulary; ++token) {
    if (!certain[token]) {
      progress += samples;
      if (progress < rest) continue;
      progress -= rest;
    }
    candidates.tokens.push_back(token);
    candidates.offsets.push_back(certain[token] ? 0 : offset);
  }
}

}  // namespace regard
