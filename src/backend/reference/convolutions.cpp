#include <algorithm>
#include <limits>
#include <map>

#include "backend/reference/reference.h"

namespace regard {
namespace {

struct FeatureMap {
  int side = 0;
  int channels = 0;
  std::vector<double> values;

  size_t place(int y, int x, int c) const { return (size_t{1} * y * side + x) * channels + c; }
};

double value_at(const ImageStep& step, const FeatureMap& in, int y, int x, int c) {
  double result = step.weight ? step.bias.get(0, c) : std::numeric_limits<double>::lowest();
  for (int i = 0; i < step.kernel; ++i) {
    for (int j = 0; j < step.kernel; ++j) {
      const int row = y * step.stride + i - step.kernel / 2;
      const int column = x * step.stride + j - step.kernel / 2;
      if (row < 0 || column < 0 || row >= in.side || column >= in.side) continue;
      if (!step.weight) result = std::max(result, in.values[in.place(row, column, c)]);
      for (int k = 0; step.weight && k < in.channels; ++k) {
        result += step.weight.get(c, (k * step.kernel + i) * step.kernel + j) *
                  in.values[in.place(row, column, k)];
      }
    }
  }
  return result;
}

class PlainImageNetwork final : public ImageNetwork {
 public:
  PlainImageNetwork(std::span<const ImageStep> steps, int side)
      : steps_(steps.begin(), steps.end()), side_(side) {}

  std::vector<float> run(std::span<const float> picture,
                         std::vector<std::byte>& /*scratch*/) const override {
    std::map<int, FeatureMap> maps{{0, {side_, 3, {picture.begin(), picture.end()}}}};
    for (const ImageStep& step : steps_) {
      const FeatureMap& in = maps[step.from];
      FeatureMap& out = maps[step.to];
      out.side = step.side_after(in.side);
      out.channels = step.weight ? step.weight.rows : in.channels;
      out.values.resize(out.place(out.side, 0, 0));
      for (int position = 0; position < out.side * out.side; ++position) {
        for (int c = 0; c < out.channels; ++c) {
          double& value = out.values[out.place(0, position, c)];
          value = (step.adds ? value : 0) +
                  value_at(step, in, position / out.side, position % out.side, c);
          if (step.rectifies) value = std::max(value, 0.0);
        }
      }
    }
    const std::vector<double>& last = maps[steps_.back().to].values;
    return {last.begin(), last.end()};
  }

 private:
  std::vector<ImageStep> steps_;
  int side_;
};

}  // namespace

std::unique_ptr<ImageNetwork> make_reference_image_network(std::span<const ImageStep> steps,
                                                           int side) {
  return std::make_unique<PlainImageNetwork>(steps, side);
}

}  // namespace regard
