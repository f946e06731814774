#pragma once

#include <memory>
#include <vector>

#include "models/network.h"

namespace regard {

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
    const auto pick = [&](Var x) { return x ? gather(cx, x, rows) : Var{}; };
    auto picked = std::make_unique<RecurrentState>();
    picked->context = pick(context);
    for (const CellState& layer : layers) picked->layers.push_back({pick(layer.h), pick(layer.m)});
    return picked;
  }

  std::vector<CellState> layers;
  Var context;  // of the step before, or Luong's attentional state; may be absent
};

}  // namespace regard
