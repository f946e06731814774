#include "nn/attention.h"

#include <algorithm>
#include <array>

#include "ops/rows.h"

namespace regard {
namespace {

int draw_position(std::span<const double> weights, Random random) {
  double left = random.uniform();
  int position = 0;
  while (position + 1 < std::ssize(weights) && (left -= weights[position]) >= 0) ++position;
  return position;
}

}  // namespace

Var sample_hard_attention(Context& cx, Attended& attended, const Memory& source, Tensor sentences,
                          const StepSeeds& seeds, HardAttentionMode look, double soft_share) {
  const std::optional<Random>& noise = cx.noise();
  if (noise) look = HardAttentionMode::sample;
  if (look == HardAttentionMode::expectation) return attended.context;

  const int rows = attended.context.rows();
  const std::vector<double> weights = download<double>(attended.where.weights);
  const std::vector<int> spans = download<int>(source.spans);
  const std::vector<int> of_row = download<int>(sentences);
  const std::vector<int> token_seeds = download<int>(seeds.tokens);
  const std::vector<int> sequence_seeds = download<int>(seeds.sequences);
  const Random random = noise.value_or(Random(0));

  std::vector<int32_t> drawn(rows, -1);
  std::vector<int32_t> annotations(rows, -1);
  std::vector<int32_t> taken(rows);  // from the sums, or from the annotations below them
  for (int r = 0; r < rows; ++r) {
    taken[r] = r;
    if (noise && random.at("coin").at(sequence_seeds[r]).uniform() < soft_share) continue;
    const size_t span = size_t{2} * of_row[r];
    const auto row =
        std::span(weights).subspan(size_t{1} * r * attended.where.weights.cols, spans[span + 1]);
    drawn[r] = look == HardAttentionMode::sample
                   ? draw_position(row, random.at("look").at(token_seeds[r]))
                   : static_cast<int>(std::ranges::max_element(row) - row.begin());
    annotations[r] = spans[span] + drawn[r];
    taken[r] = rows + r;
  }
  attended.where.drawn = cx.indices(drawn);
  const Var picked = gather(cx, source.states, cx.indices(annotations));
  return gather(cx, stack(cx, std::array{attended.context, picked}), cx.indices(taken));
}

}  // namespace regard
