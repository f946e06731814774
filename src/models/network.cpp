#include "models/network.h"

#include "models/bahdanau.h"
#include "models/luong.h"

namespace regard {

void State::keep_first_rows(int count) {
  for (CellState& layer : layers) layer = layer.first_rows(count);
  carried = carried.slice_rows(0, count);
}

State State::select(Context& cx, Tensor rows) const {
  const auto pick = [&](Var x) { return x ? gather(cx, x, rows) : Var{}; };
  State picked{.carried = pick(carried)};
  for (const CellState& layer : layers) picked.layers.push_back({pick(layer.h), pick(layer.m)});
  return picked;
}

std::unique_ptr<Network> make_network(const NetworkSettings& settings, VocabularySizes sizes) {
  settings.check();
  return settings.architecture == Architecture::luong ? make_luong(settings, sizes)
                                                      : make_bahdanau(settings, sizes);
}

}  // namespace regard
