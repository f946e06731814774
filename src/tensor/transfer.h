// Code above the kernels moves values in and out of tensors through these alone, row by row with no
// gaps, so that it need not know where a tensor's memory is.
#pragma once

#include <cstring>
#include <span>
#include <type_traits>
#include <vector>

#include "tensor/device.h"

namespace regard {

// A tensor of the same shape and type in the host's memory.
inline Tensor host_twin(Tensor tensor, std::vector<std::byte>& memory) {
  memory.resize(tensor.size() * size_of(tensor.type));
  return {memory.data(), tensor.rows, tensor.cols, tensor.cols, tensor.type};
}

template <class T>
void upload(Tensor to, std::span<const T> values) {
  assert(values.size() == to.size());
  std::vector<std::byte> memory;
  const Tensor host = to.device != nullptr ? host_twin(to, memory) : to;
  for (int r = 0; r < to.rows; ++r) {
    if (std::is_same_v<T, float> && to.type == DType::f32) {
      std::memcpy(host.row(r), values.data() + static_cast<size_t>(r) * to.cols,
                  to.cols * sizeof(float));
      continue;
    }
    for (int c = 0; c < to.cols; ++c) {
      const T value = values[static_cast<size_t>(r) * to.cols + c];
      if constexpr (std::is_integral_v<T>) {
        host.index(r, c) = value;
      } else {
        host.set(r, c, value);
      }
    }
  }
  if (to.device != nullptr) to.device->write(to, host.data);
}

// The values that a tensor has when this is made. On a device, the wait for them comes only when
// they are asked for, and more work can be queued in between.
template <class T>
class Download {
 public:
  explicit Download(Tensor from) : from_(from) {
    if (from.device != nullptr) {
      arrival_ = from.device->read(from);
    } else {
      take(from);
    }
  }

  std::vector<T> values() && {
    if (arrival_) {
      std::vector<std::byte> memory;
      const Tensor host = host_twin(from_, memory);
      arrival_(host.data);
      take(host);
    }
    return std::move(values_);
  }

 private:
  void take(Tensor host) {
    values_.reserve(host.size());
    for (int r = 0; r < host.rows; ++r) {
      for (int c = 0; c < host.cols; ++c) {
        if constexpr (std::is_integral_v<T>) {
          values_.push_back(host.index(r, c));
        } else {
          values_.push_back(static_cast<T>(host.get(r, c)));
        }
      }
    }
  }

  Tensor from_;
  Device::Arrival arrival_;
  std::vector<T> values_;
};

template <class T>
std::vector<T> download(Tensor from) {
  return Download<T>(from).values();
}

// A tensor that the host may read and change: itself, or a copy if it is a device's.
class OnHost {
 public:
  explicit OnHost(Tensor tensor) : original_(tensor), host_(tensor) {
    if (tensor.device == nullptr) return;
    host_ = host_twin(tensor, memory_);
    tensor.device->read(tensor)(host_.data);
  }
  OnHost(OnHost&&) = default;
  OnHost& operator=(OnHost&&) = default;

  Tensor tensor() const { return host_; }
  // Call after changing it.
  void send_back() const {
    if (original_.device != nullptr) original_.device->write(original_, host_.data);
  }

 private:
  Tensor original_, host_;
  std::vector<std::byte> memory_;
};

}  // namespace regard
