#include "models/annotations.h"

#include <algorithm>

#include "io/feature_map.h"

namespace regard {

Annotations load_annotations(Context& cx, std::span<const EncoderInput> pictures, int depth) {
  const auto timer = cx.operation("reading features");
  std::vector<int32_t> spans;
  int rows = 0;
  int longest = 0;
  for (const EncoderInput& picture : pictures) {
    assert(picture.features->depth == depth);
    spans.insert(spans.end(), {rows, picture.features->positions()});
    rows += picture.features->positions();
    longest = std::max(longest, picture.features->positions());
  }
  const Tensor annotations = cx.tensor(rows, depth);
  const Tensor means = cx.tensor(static_cast<int>(pictures.size()), depth);
  std::vector<float> values;
  for (int p = 0; p < means.rows; ++p) {
    const FeatureMap& grid = *pictures[p].features;
    values.resize(grid.size());
    grid.read(values);
    const Tensor own = annotations.slice_rows(spans[size_t{2} * p], grid.positions());
    upload<float>(own, values);

    const Tensor mean = means.slice_rows(p, 1);
    cx.backend().rows->zero(mean);
    cx.backend().rows->add_row_sum(mean, own);
    std::vector<double> sums = download<double>(mean);
    for (double& sum : sums) sum /= grid.positions();
    upload<double>(mean, sums);
  }
  return {{.states = {annotations}, .spans = cx.indices(spans, 2), .longest = longest}, {means}};
}

}  // namespace regard
