// What the integer kernels have in common. It is included where word_tile-inl.h is, after kLanes
// and kFlip.

using Words = Word __attribute__((vector_size(4 * kLanes)));
using Floats = float __attribute__((vector_size(4 * kLanes)));
using Sums = int32_t __attribute__((vector_size(4 * kLanes)));

inline Floats finish(Sums sums, const PanelProduct& p, int row, int column) {
  if (kFlip != 0) sums -= 128 * p.row_scales[row].sum;  // undoes the weights' offset of 128
  Floats scales;
  std::memcpy(&scales, p.column_scales + column, sizeof(Floats));
  return __builtin_convertvector(sums, Floats) * p.row_scales[row].scale * scales;
}
