#pragma once

#include <algorithm>
#include <new>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include "base/random.h"
#include "ops/weight.h"
#include "tensor/arena.h"
#include "tensor/backend.h"

namespace regard {

// The input of an activation. It has no gradient buffer of its own: exactly one operation consumes
// each element, and that operation's backward pass overwrites the element with its gradient.
// Gates are the largest tensors of a recurrent model, so this halves their memory.
struct PreActivation {
  Tensor value;

  PreActivation slice_rows(int first, int count) const { return {value.slice_rows(first, count)}; }
  PreActivation slice_cols(int first, int count) const { return {value.slice_cols(first, count)}; }
};

// In a step of search, hypotheses with one parent have the same state, and so the same products
// with it.
struct Siblings {
  Tensor eldest;  // [parents, 1] i32: the first row that has each parent
  Tensor places;  // [rows, 1] i32: each row's place among those
  std::vector<const std::byte*> states;

  bool share(Tensor x) const { return std::ranges::count(states, x.data) > 0; }
};

// The working memory of one pass over a batch, and the autodiff tape for its backward pass.
// Operations run eagerly. Their results live until the next pass begins.
class Context {
 public:
  explicit Context(Backend& backend)
      : whole_(&backend), backend_(&backend), arena_(backend.device.get()) {}

  void begin_inference() { begin(false, std::nullopt); }
  // Records for backward(). Dropout draws its masks from `noise`, and is off without it.
  void begin_training(std::optional<Random> noise) { begin(true, noise); }

  Backend& backend() const { return *backend_; }
  bool recording() const { return recording_; }
  const std::optional<Random>& noise() const { return noise_; }

  Tensor tensor(int rows, int cols) { return arena_.tensor(rows, cols, backend_->real); }
  // Contiguous, as weights are: there is no padding between its rows.
  Tensor dense_tensor(int rows, int cols);
  Tensor index_tensor(int rows, int cols) { return arena_.tensor(rows, cols, DType::i32); }
  Tensor indices(std::span<const int32_t> values, int cols = 1);
  // Its value is not yet set. Its gradient, when recording, is zero.
  Var variable(int rows, int cols);

  // For results that are soon used up, when nothing is recorded.
  Arena::Mark here() const { return arena_.here(); }
  void rewind(Arena::Mark mark) { arena_.rewind(mark); }

  // Unset unless the pass has set it.
  std::optional<Siblings> siblings;

  // Calls loop(), where row r of every tensor is of the same one of `rows` sequences. Its kernels
  // may be left to the back end's RowGroups, on the way back too, so it must read no result.
  void by_rows(int rows, const auto& loop) {
    const bool is_grouped =
        recording_ && whole_->groups && !whole_->profile && whole_->groups->suit(rows);
    if (!is_grouped) return loop();
    tape_.emplace_back();
    switch_queueing();
    loop();
    switch_queueing();
    tape_.emplace_back();
  }

  // Names an operation for the profile while it runs. Its backward steps get the same name.
  [[nodiscard]] Profile::Timer operation(std::string_view name) {
    operation_ = name;
    return {backend_->profile.get(), name};
  }

  // `step` runs during backward(), after every step that is recorded later.
  template <class Step>
  void on_backward(const Step& step) {
    static_assert(std::is_trivially_destructible_v<Step>, "the arena runs no destructors");
    if (!recording_) return;
    const Step* kept = new (closures_.allocate(sizeof(Step))) Step(step);
    tape_.push_back({operation_, kept, [](const void* erased, Backend& backend) {
                       (*static_cast<const Step*>(erased))(backend);
                     }});
  }

  // Defers adding dy^T x (for a vector, the sum of dy's rows) to the weight's gradient until the
  // tape has run and dy is final. All uses of a weight then make one large matmul.
  void defer_gradient(const Weight& weight, Tensor dy, Tensor x = {});

  // Runs the tape, and adds to the gradient of every weight that was used.
  void backward();

 private:
  struct Recorded {
    std::string_view operation;
    const void* step = nullptr;  // null at each end of by_rows()
    void (*run)(const void*, Backend&) = nullptr;
  };
  struct Deferred {
    const Weight* weight;
    size_t order;
    WeightGradTerm factors;
  };

  void begin(bool recording, std::optional<Random> noise);
  void switch_queueing();

  Backend* whole_;
  Backend* backend_;  // that, or its queue
  bool recording_ = false;
  std::string_view operation_;
  std::optional<Random> noise_;
  Arena arena_, closures_;
  std::vector<Recorded> tape_;
  std::vector<Deferred> deferred_;
  std::vector<WeightGradTerm> uses_;
};

}  // namespace regard
