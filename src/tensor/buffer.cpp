#include "tensor/buffer.h"

#include <algorithm>
#include <new>

#include "os/machine.h"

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
    data_.reset(static_cast<std::byte*>(operator new (rounded, std::align_val_t{kCacheLine})));
    return;
  }
  // Linux aligns a mapping to a huge page if its size is a multiple of one.
  const size_t rounded = round_up(bytes, kHugePage);
  void* memory = os::allocate_pages(rounded);
  if (memory == nullptr) throw std::bad_alloc();
  data_ = {static_cast<std::byte*>(memory), Free{rounded}};
  os::prefer_huge_pages(memory, bytes / kHugePage * kHugePage);
}

void Buffer::Free::operator()(std::byte* memory) const {
  if (device) {
    device->release(memory);
  } else if (mapped_bytes > 0) {
    os::free_pages(memory, mapped_bytes);
  } else {
    operator delete (memory, std::align_val_t{kCacheLine});
  }
}

}  // namespace regard
