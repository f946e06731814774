#pragma once

#include <memory>
#include <vector>

#include "nn/cells.h"
#include "nn/sequences.h"

namespace regard {

// A decoder's recurrent layers, which advance together one step at a time.
class CellStack {
 public:
  // `dropout` acts between layers.
  CellStack(const Scope& scope, int inputs, int layers, const CellShape& shape, double dropout) {
    for (int l = 0; l < layers; ++l) {
      cells_.push_back(make_cell(scope / l, l == 0 ? inputs : shape.size, shape));
      dropouts_.emplace_back(scope / l, dropout);
    }
  }

  int size() const { return static_cast<int>(cells_.size()); }
  const Cell& operator[](size_t layer) const { return *cells_[layer]; }

  // `gates` is the first layer's pre-activation, without the recurrent term.
  void step(Context& cx, PreActivation gates, std::vector<CellState>& states,
            const StepSeeds& seeds) const {
    for (size_t l = 0; l < cells_.size(); ++l) {
      if (l > 0) gates = cells_[l]->project(cx, dropouts_[l](cx, states[l - 1].h, seeds.tokens));
      states[l] = cells_[l]->step(cx, gates, states[l], seeds.sequences);
    }
  }

 private:
  std::vector<std::unique_ptr<Cell>> cells_;
  std::vector<Dropout> dropouts_;
};

}  // namespace regard
