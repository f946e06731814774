#pragma once

#include <memory>
#include <vector>

#include "ops/context.h"

namespace regard {

// The keys and values of all that a search has read so far. Each is stored once, and a hypothesis
// is only a list of the rows that it sees.
class PastKeys {
 public:
  // `home` gives the memory, and must outlive the search.
  PastKeys(Context& home, int layers);

  // As DecoderState::select. The two share what is stored.
  PastKeys select(Tensor rows) const;

  // Gives each of `rows` hypotheses one more position, and shows `step` which rows each sees.
  void extend(Context& cx, int rows, HeadAttention& step);
  // Stores one layer's keys and values for those positions, and gives all that it has.
  Var append(Context& cx, int layer, Var latest);

 private:
  struct Store {
    Context* home;
    std::vector<Tensor> layers;
    int used = 0;
  };

  std::shared_ptr<Store> store_;
  std::vector<int32_t> paths_;  // [hypotheses, length]
  int length_ = 0;
};

}  // namespace regard
