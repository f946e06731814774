#pragma once

#include <vector>

#include "tensor/buffer.h"
#include "tensor/tensor.h"

namespace regard {

// Hands out uninitialised memory and takes it all back at once. After the largest batch has been
// seen, it asks the system for nothing more.
class Arena {
 public:
  explicit Arena(Device* device = nullptr) : device_(device) {}

  std::byte* allocate(size_t bytes);
  Tensor tensor(int rows, int cols, DType type);
  void reset();

  // Takes back what was handed out since here().
  struct Mark {
    size_t blocks, used, held;
  };
  Mark here() const { return {blocks_.size(), used_, held_}; }
  void rewind(Mark mark);

 private:
  size_t next_block_size() const;
  size_t capacity() const;

  Device* device_;
  std::vector<Buffer> blocks_;
  size_t used_ = 0;                  // of the last block
  size_t held_ = 0, most_held_ = 0;  // of all
};

}  // namespace regard
