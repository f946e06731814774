#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "nn/weights.h"
#include "tensor/kernels/convolutions.h"

namespace regard {

// He et al. (2016), "Deep Residual Learning for Image Recognition", up to the last map of features.
// It is frozen, so each batch normalisation is folded into its convolution.
class ResNet {
 public:
  static constexpr int kPictureSide = 224;
  static constexpr int kGridSide = 7;

  // Its weights are declared but have no memory yet. Refuses any but 18, 34 and 50 layers.
  explicit ResNet(int layers);
  ResNet(const ResNet&) = delete;
  ResNet& operator=(const ResNet&) = delete;

  // From a safetensors file with timm's and torchvision's names.
  static std::unique_ptr<ResNet> from_published(const std::string& path);

  // What the network was trained to be given, for a picture's red, green and blue bytes.
  static std::vector<float> standardized(std::span<const uint8_t> pixels);

  int layers() const { return layers_; }
  int depth() const { return steps_.back().weight->value.rows; }
  std::vector<ImageStep> steps() const;
  // Equal for equal weights.
  uint64_t fingerprint() const;

  Weights& weights() { return weights_; }
  const Weights& weights() const { return weights_; }

 private:
  struct Step {
    ImageStep shape;
    std::string name, norm;  // as published
    const Weight* weight = nullptr;
    const Weight* bias = nullptr;
  };

  void convolve(const std::string& name, const std::string& norm, int inputs, int outputs,
                ImageStep shape);
  void add_block(const std::string& name, int width, int stride);

  int layers_;
  Weights weights_;
  std::vector<Step> steps_;
  int trunk_ = 0;     // the map that the next block reads
  int channels_ = 0;  // of that map
};

}  // namespace regard
