#include "tensor/buffer.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <new>

#include "base/platform.h"

namespace regard {

// Large buffers bypass the heap, which would keep an arena's outgrown blocks resident.
Buffer::Buffer(size_t bytes, Device* device) : size_(bytes) {
  if (device != nullptr) {
    data_ = {device->allocate(std::max<size_t>(bytes, 1)), Free{0, device->shared_from_this()}};
    return;
  }
  constexpr size_t kHugePage = size_t{2} << 20;
  if (bytes < kHugePage) {
    const size_t rounded = round_up(std::max<size_t>(bytes, 1), kCacheLine);
    data_.reset(static_cast<std::byte*>(std::aligned_alloc(kCacheLine, rounded)));
    if (!data_) throw std::bad_alloc();
    return;
  }
  // Linux aligns a mapping to a huge page if its size is a multiple of one.
  const size_t rounded = round_up(bytes, kHugePage);
  void* memory = mmap(nullptr, rounded, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  data_ = {static_cast<std::byte*>(memory), Free{rounded}};
  prefer_huge_pages(memory, bytes / kHugePage * kHugePage);
}

void Buffer::Free::operator()(std::byte* memory) const {
  if (device) {
    device->release(memory);
  } else if (mapped_bytes > 0) {
    munmap(memory, mapped_bytes);
  } else {
    std::free(memory);
  }
}

}  // namespace regard
