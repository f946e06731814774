#pragma once

#include <memory>
#include <vector>

#include "models/network.h"

namespace regard {

// Each layer's state, with row rows[r] as its r-th.
inline std::vector<CellState> select_rows(Context& cx, std::vector<CellState> layers, Tensor rows) {
  for (auto& [h, m] : layers) {
    h = inherit(cx, h, rows);
    if (m) m = gather(cx, m, rows);
  }
  return layers;
}

// The state of a recurrent decoder.
struct RecurrentState final : DecoderState {
  static RecurrentState& of(DecoderState& state) { return dynamic_cast<RecurrentState&>(state); }

  Var top() const { return layers.back().h; }

  // Drops the sentences that have ended, which are the last.
  void keep_first_rows(int count) {
    for (CellState& layer : layers) layer = layer.first_rows(count);
    context = context.slice_rows(0, count);
  }

  std::unique_ptr<DecoderState> select(Context& cx, Tensor rows) const override {
    auto picked = std::make_unique<RecurrentState>();
    if (context) picked->context = inherit(cx, context, rows);
    picked->layers = select_rows(cx, layers, rows);
    return picked;
  }

  std::vector<CellState> layers;
  Var context;  // of the step before, or Luong's attentional state; may be absent
};

}  // namespace regard
