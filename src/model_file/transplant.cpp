#include "model_file/transplant.h"

namespace regard {

void transplant_weights(ModelFile& grown, const ModelFile& base) {
  const auto copy = [](Tensor to, Tensor from) {
    upload<double>(to.slice_rows(0, from.rows).slice_cols(0, from.cols), download<double>(from));
  };
  auto old = base.network->weights().all().begin();
  for (const Weight& weight : grown.network->weights().all()) {
    assert(weight.name == old->name);
    const Tensor from = (old++)->value;
    if (!base.tags || weight.name != "encoder.embedding.weight") {
      copy(weight.value, from);
      continue;
    }
    // The tags' rows come after those of the source's tokens, so new tokens move them.
    const int tokens = base.source->size();
    copy(weight.value, from.slice_rows(0, tokens));
    copy(weight.value.slice_rows(grown.source->size(), grown.tags->size()),
         from.slice_rows(tokens, base.tags->size()));
  }
}

}  // namespace regard
