#include "models/past_keys.h"

namespace regard {

PastKeys::PastKeys(Context& home, int layers)
    : store_(std::make_shared<Store>(Store{&home, std::vector<Tensor>(layers)})) {}

PastKeys PastKeys::select(Tensor rows) const {
  PastKeys picked = *this;
  if (length_ == 0) return picked;
  picked.paths_.clear();
  for (const ptrdiff_t row : download<int32_t>(rows)) {
    const auto path = paths_.begin() + row * length_;
    picked.paths_.insert(picked.paths_.end(), path, path + length_);
  }
  return picked;
}

void PastKeys::extend(Context& cx, int rows, HeadAttention& step) {
  std::vector<int32_t> longer;
  std::vector<int32_t> spans;
  for (ptrdiff_t row = 0; row < rows; ++row) {
    spans.insert(spans.end(), {static_cast<int32_t>(longer.size()), length_ + 1});
    const auto path = paths_.begin() + row * length_;
    longer.insert(longer.end(), path, path + length_);
    longer.push_back(store_->used++);
  }
  paths_ = std::move(longer);
  step.longest = ++length_;
  step.key_spans = cx.indices(spans, 2);
  step.key_rows = cx.indices(paths_);
}

Var PastKeys::append(Context& cx, int layer, Var latest) {
  constexpr int kGrowth = 4;
  const auto timer = cx.operation("copy");
  Tensor& all = store_->layers[layer];
  const int earlier = store_->used - latest.rows();
  if (store_->used > all.rows) {
    const Tensor larger = store_->home->tensor(kGrowth * store_->used, latest.cols());
    if (earlier > 0)
      cx.backend().rows->copy(larger.slice_rows(0, earlier), all.slice_rows(0, earlier),
                              Write::assign);
    all = larger;
  }
  cx.backend().rows->copy(all.slice_rows(earlier, latest.rows()), latest.value, Write::assign);
  return {all.slice_rows(0, store_->used)};
}

}  // namespace regard
