#include "tensor/buffer.h"

#include <algorithm>
#include <new>

#include "base/platform.h"

namespace regard {

Buffer::Buffer(size_t bytes) : size_(bytes) {
  constexpr size_t kHugePage = size_t{2} << 20;
  const size_t alignment = bytes >= kHugePage ? kHugePage : kCacheLine;
  const size_t rounded = round_up(std::max<size_t>(bytes, 1), alignment);
  data_.reset(static_cast<std::byte*>(std::aligned_alloc(alignment, rounded)));
  if (!data_) throw std::bad_alloc();
  if (alignment == kHugePage) prefer_huge_pages(data(), bytes / kHugePage * kHugePage);
}

}  // namespace regard
