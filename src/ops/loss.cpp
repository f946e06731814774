#include "ops/loss.h"

#include <algorithm>

namespace regard {
namespace {

// A buffer for the logits of one chunk of rows, reused for each chunk of a batch.
class Logits {
 public:
  Logits(Context& cx, const Softmax& softmax, int most_rows)
      : backend_(&cx.backend()), softmax_(softmax), vocabulary_(softmax.w->value.rows) {
    const int longest = softmax.source.longest;
    const bool copies = static_cast<bool>(softmax.source.keys);
    room_ =
        cx.tensor(most_rows, copies ? round_up(vocabulary_ + longest, kColumnStep) : vocabulary_);
    if (copies) probs_ = cx.tensor(most_rows, longest);
  }

  // `x` is the batch's rows from `first` on.
  Tensor forward(Var x, int first, std::span<const SubsetRows> parts = {}) const {
    const Tensor logits = room_.slice_rows(0, x.rows());
    const auto multiply = [&](int row, int rows, const Weight& w, const Weight* b) {
      const Profile::Timer timer(backend_->profile.get(), "output layer");
      backend_->products->multiply(logits.slice_rows(row, rows).slice_cols(0, vocabulary_),
                                   x.value.slice_rows(row, rows), *w.forward,
                                   b != nullptr ? b->value : Tensor{});
    };
    if (parts.empty()) multiply(0, x.rows(), *softmax_.w, softmax_.b);
    for (int row = 0; const auto& [rows, layer] : parts) {
      multiply(row, rows, layer->w(), &layer->b());
      row += rows;
    }
    if (probs_) {
      const Profile::Timer timer(backend_->profile.get(), "copying");
      backend_->copying->merge(logits, copy_step(x, first));
    }
    return logits;
  }

  // Call once the logits have been overwritten with their gradient.
  void backward(Var x, int first) const {
    const Tensor dlogits = room_.slice_rows(0, x.rows());
    if (probs_) {
      const Profile::Timer timer(backend_->profile.get(), "copying", Profile::Way::backward);
      backend_->copying->merge_backward(dlogits, copy_step(x, first));
    }
    const Profile::Timer timer(backend_->profile.get(), "output layer", Profile::Way::backward);
    const WeightGradTerm use{.dy = dlogits.slice_cols(0, vocabulary_), .x = x.value};
    backend_->products->multiply_add(x.grad, use.dy, *softmax_.w->backward);
    backend_->products->add_weight_gradient(softmax_.w->grad, {&use, 1});
    if (softmax_.b != nullptr) backend_->rows->add_row_sum(softmax_.b->grad, use.dy);
  }

 private:
  CopyStep copy_step(Var x, int first) const {
    const CopySource& source = softmax_.source;
    return {.x = x,
            .keys = source.keys,
            .copies = source.copies,
            .spans = source.spans,
            .sentences = source.sentences.slice_rows(first, x.rows()),
            .vocabulary = vocabulary_,
            .probs = probs_.slice_rows(0, x.rows())};
  }

  Backend* backend_;
  Softmax softmax_;
  int vocabulary_;
  Tensor room_, probs_;
};

}  // namespace

// The logits of a whole batch would be its largest tensor by far. So a chunk of rows goes forward
// and straight back while it is in cache, and the next chunk reuses the buffer. A GPU needs far
// more rows at once to be busy.
Tensor softmax_loss(Context& cx, Var x, const Softmax& softmax, Tensor targets, CrossEntropy how) {
  const int most_rows = cx.backend().device ? 2048 : 256;
  if (!cx.recording()) how.gradient_scale = 0;
  how.vocabulary = softmax.w->value.rows;
  const int chunk_rows = divide_up(x.rows(), divide_up(x.rows(), most_rows));
  const Tensor losses = cx.tensor(x.rows(), 2);
  const Logits room(cx, softmax, chunk_rows);
  for (int first = 0; first < x.rows(); first += chunk_rows) {
    const int count = std::min(chunk_rows, x.rows() - first);
    const Var chunk = x.slice_rows(first, count);
    const Tensor scores = room.forward(chunk, first);
    {
      const auto timer = cx.operation("softmax");
      cx.backend().softmax->cross_entropy(losses.slice_rows(first, count), scores,
                                          targets.slice_rows(first, count), how);
    }
    if (how.gradient_scale != 0) room.backward(chunk, first);
  }
  return losses;
}

Tensor logits(Context& cx, Var x, Softmax softmax, std::span<const SubsetRows> parts) {
  assert(!cx.recording());
  if (!parts.empty()) softmax.w = &parts.front().layer->w();
  return Logits(cx, softmax, x.rows()).forward(x, 0, parts);
}

}  // namespace regard
