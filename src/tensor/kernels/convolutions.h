#pragma once

#include <span>
#include <vector>

#include "tensor/tensor.h"

namespace regard {

// One layer of a frozen image network. It reads one numbered map and writes another; map 0 starts
// as the picture. Maps are square, row after row, with a position's channels together, and are
// padded with zeros by half the kernel.
struct ImageStep {
  int from = 0;
  int to = 0;
  int kernel = 1;
  int stride = 1;
  Tensor weight;      // [outputs, inputs * kernel * kernel]. Absent for max pooling
  Tensor bias;        // [1, outputs]
  bool adds = false;  // residual: adds to what the map holds, before the ReLU
  bool rectifies = false;

  int side_after(int side) const { return (side - 1) / stride + 1; }
};

// Steps made ready for pictures of one size. Threads may share it.
class ImageNetwork {
 public:
  virtual ~ImageNetwork() = default;

  // Gives the last step's map, on the calling thread alone. `scratch` may be kept for the next
  // call.
  virtual std::vector<float> run(std::span<const float> picture,
                                 std::vector<std::byte>& scratch) const = 0;
};

}  // namespace regard
