#include "models/resnet.h"

#include <array>
#include <cmath>
#include <cstring>
#include <set>

#include "base/fail.h"
#include "base/random.h"
#include "io/safetensors.h"

namespace regard {
namespace {

constexpr std::string_view kWhichEncoders =
    "give the weights of a plain ResNet-18, -34 or -50, such as timm/resnet50.a1_in1k";

std::vector<float> published(const SafetensorsFile& file, const std::string& name,
                             const std::vector<int64_t>& shape) {
  const StoredTensor* found = file.find(name);
  if (found == nullptr || !is_floating(found->type) || found->shape != shape) {
    refuse("{} has no {} of the size that a ResNet's is; {}", file.path(), name, kWhichEncoders);
  }
  std::vector<float> values(found->bytes.size() / stored_width(found->type));
  read_floats(values, found->type, found->bytes);
  return values;
}

// What comes after the last map of features, or only counts steps of training.
bool leaves_features_alone(std::string_view tensor) {
  return tensor.starts_with("fc.") || tensor.starts_with("head.") ||
         tensor.starts_with("classifier.") || tensor.ends_with(".num_batches_tracked");
}

}  // namespace

// Table 1. Maps 0 and 1 take turns as the trunk, and a block works in 2 and 3.
ResNet::ResNet(int layers) : layers_(layers) {
  if (layers != 18 && layers != 34 && layers != 50) refuse("there is no ResNet-{}", layers);
  channels_ = 64;
  convolve("conv1", "bn1", 3, channels_, {.to = 1, .kernel = 7, .stride = 2, .rectifies = true});
  steps_.push_back({{.from = 1, .to = 0, .kernel = 3, .stride = 2}});
  const std::array blocks = layers == 18 ? std::array{2, 2, 2, 2} : std::array{3, 4, 6, 3};
  for (int stage = 0; stage < std::ssize(blocks); ++stage) {
    for (int block = 0; block < blocks[stage]; ++block) {
      add_block(fmt::format("layer{}.{}.", stage + 1, block), 64 << stage,
                stage > 0 && block == 0 ? 2 : 1);
    }
  }
}

// Equations 1 and 2: y = F(x) + x, or F(x) + W_s x where the shape changes. As in the published
// weights, a bottleneck strides in its 3 x 3 layer.
void ResNet::add_block(const std::string& name, int width, int stride) {
  const bool bottleneck = layers_ == 50;
  const int outputs = bottleneck ? 4 * width : width;
  const auto numbered = [&](int n, int inputs, int to, ImageStep shape) {
    shape.rectifies = true;
    convolve(fmt::format("{}conv{}", name, n), fmt::format("{}bn{}", name, n), inputs, to, shape);
  };
  if (bottleneck) {
    numbered(1, channels_, width, {.from = trunk_, .to = 2});
    numbered(2, width, width, {.from = 2, .to = 3, .kernel = 3, .stride = stride});
  } else {
    numbered(1, channels_, width, {.from = trunk_, .to = 3, .kernel = 3, .stride = stride});
  }
  if (outputs != channels_) {
    convolve(name + "downsample.0", name + "downsample.1", channels_, outputs,
             {.from = trunk_, .to = 1 - trunk_, .stride = stride});
    trunk_ = 1 - trunk_;
  }
  numbered(bottleneck ? 3 : 2, width, outputs,
           {.from = 3, .to = trunk_, .kernel = bottleneck ? 1 : 3, .adds = true});
  channels_ = outputs;
}

void ResNet::convolve(const std::string& name, const std::string& norm, int inputs, int outputs,
                      ImageStep shape) {
  const Scope scope = Scope(weights_) / "image_encoder" / name;
  steps_.push_back(
      {shape, name, norm,
       &(scope / "weight").weight(Role::matrix, outputs, inputs * shape.kernel * shape.kernel),
       &(scope / "bias").weight(Role::bias, 1, outputs)});
}

std::unique_ptr<ResNet> ResNet::from_published(const std::string& path) {
  const SafetensorsFile file(path, SafetensorsFile::Writer::any);
  const auto has = [&](const char* name) { return file.find(name) != nullptr; };
  if (has("layer3.6.conv1.weight")) refuse("{} is a deeper network; {}", path, kWhichEncoders);
  auto network = std::make_unique<ResNet>(has("layer1.0.conv3.weight")   ? 50
                                          : has("layer1.2.conv1.weight") ? 34
                                                                         : 18);
  network->weights_.allocate_values(DType::f32);
  std::set<std::string> used;
  const auto read = [&](const std::string& name, const std::vector<int64_t>& shape) {
    used.insert(name);
    return published(file, name, shape);
  };
  for (const Step& step : network->steps_) {
    if (step.weight == nullptr) continue;
    const Tensor w = step.weight->value;
    const int k = step.shape.kernel;
    const std::vector<float> kernels = read(step.name + ".weight", {w.rows, w.cols / k / k, k, k});
    const auto [gain, bias, mean, variance] = std::array{
        read(step.norm + ".weight", {w.rows}), read(step.norm + ".bias", {w.rows}),
        read(step.norm + ".running_mean", {w.rows}), read(step.norm + ".running_var", {w.rows})};
    for (int r = 0; r < w.rows; ++r) {
      constexpr double kEpsilon = 1e-5;
      const double scale = gain[r] / std::sqrt(variance[r] + kEpsilon);
      for (int c = 0; c < w.cols; ++c) w.set(r, c, scale * kernels[size_t{1} * r * w.cols + c]);
      step.bias->value.set(0, r, bias[r] - scale * mean[r]);
    }
  }
  // Variants such as SE-ResNet have all of a plain one's tensors, and more.
  for (const StoredTensor& tensor : file.tensors()) {
    if (used.contains(tensor.name) || leaves_features_alone(tensor.name)) continue;
    refuse("{} has the tensor {}, which no plain ResNet has; {}", path, tensor.name,
           kWhichEncoders);
  }
  return network;
}

// ImageNet's means and deviations.
std::vector<float> ResNet::standardized(std::span<const uint8_t> pixels) {
  constexpr std::array kMeans{0.485F, 0.456F, 0.406F};
  constexpr std::array kDeviations{0.229F, 0.224F, 0.225F};
  std::vector<float> values(pixels.size());
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] = (static_cast<float>(pixels[i]) / 255 - kMeans[i % 3]) / kDeviations[i % 3];
  }
  return values;
}

std::vector<ImageStep> ResNet::steps() const {
  std::vector<ImageStep> steps;
  for (const Step& step : steps_) {
    ImageStep& made = steps.emplace_back(step.shape);
    if (step.weight == nullptr) continue;
    made.weight = step.weight->value;
    made.bias = step.bias->value;
  }
  return steps;
}

uint64_t ResNet::fingerprint() const {
  const std::span<const std::byte> bytes = weights_.fetch_values();
  uint64_t hash = 0;
  for (size_t i = 0; i + sizeof(uint64_t) <= bytes.size(); i += sizeof(uint64_t)) {
    uint64_t word = 0;
    std::memcpy(&word, &bytes[i], sizeof(word));
    hash = scramble(hash + word + 1);
  }
  return hash;
}

}  // namespace regard
