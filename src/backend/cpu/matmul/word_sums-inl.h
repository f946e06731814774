// The inner loop for word_tile-inl.h, where dot(sums, panel, left) adds the products of each pair
// of words.

constexpr int kPanelWidth = kVectors * kLanes;

template <int kRows, int kUsed>
[[gnu::always_inline]] inline void add_products(Sums (&sums)[kRows][kUsed], const PanelProduct& p,
                                                const Word* left, const Word* upcoming) {
  const ptrdiff_t row_stride = p.row_stride;
  const ptrdiff_t depth_stride = p.depth_stride;
  const Word* const end = p.panel + ptrdiff_t{p.depth} * kPanelWidth;
  for (const Word* panel = p.panel; panel != end; panel += kPanelWidth, left += depth_stride) {
    __builtin_prefetch(upcoming, 0, 2);
    upcoming += kPanelWidth / 4;
    Words right[kUsed];
#pragma GCC unroll 4
    for (ptrdiff_t v = 0; v < kUsed; ++v) std::memcpy(&right[v], panel + v * kLanes, sizeof(Words));
#pragma GCC unroll 6
    for (int r = 0; r < kRows; ++r) {
      const Words factor = Words{} + left[r * row_stride];
#pragma GCC unroll 4
      for (int v = 0; v < kUsed; ++v) sums[r][v] = dot(sums[r][v], right[v], factor);
    }
  }
}
