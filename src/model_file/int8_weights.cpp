#include "model_file/int8_weights.h"

#include <cstring>

#include "tensor/int8.h"

namespace regard {

bool is_worth_quantizing(const Weight& weight) {
  constexpr int kFewest = 8;
  constexpr int kMostTerms = 50'000;  // whose sum surely fits in 32 bits
  const Tensor value = weight.value;
  return !weight.is_vector() && value.rows >= kFewest && value.cols >= kFewest &&
         value.cols <= kMostTerms;
}

Int8Weight quantize(const Weight& weight) {
  const Tensor value = weight.value;
  constexpr size_t kFewestNarrow = size_t{128} * 128;  // fewer weights take no time anyway
  const auto round_row =
      weight.is_multiplied() && value.size() >= kFewestNarrow ? quantize_narrow_row : quantize_row;
  Int8Weight rounded{std::vector<int8_t>(value.size()), std::vector<float>(value.rows)};
  for (int r = 0; r < value.rows; ++r)
    rounded.scales[r] = round_row(&rounded.values[static_cast<size_t>(r) * value.cols], value, r);
  return rounded;
}

void restore(Tensor to, std::span<const int8_t> values, std::span<const float> scales) {
  for (int r = 0; r < to.rows; ++r) {
    const int8_t* row = &values[static_cast<size_t>(r) * to.cols];
    if (to.type == DType::i8) {
      std::memcpy(to.address(r), row, to.cols);
      to.scale(r) = scales[r];
    } else {
      for (int c = 0; c < to.cols; ++c) to.set(r, c, static_cast<float>(row[c]) * scales[r]);
    }
  }
}

}  // namespace regard
