#pragma once

#include <array>
#include <span>
#include <vector>

#include "models/example.h"
#include "models/network.h"
#include "models/sampled_softmax.h"
#include "regard/results.h"

namespace regard {

// Some rows of one step's attention, on the host.
class AttentionRows {
 public:
  AttentionRows() = default;
  AttentionRows(const AttentionWeights& step, int first_row, int rows);

  bool empty() const { return extents_.empty(); }
  AttentionRow operator[](size_t row) const;

 private:
  size_t width_ = 0;
  std::vector<int> extents_;
  std::vector<double> weights_, u_;
};

// The mean of several networks' weights, position by position, over all that any of them covers.
AttentionRow mean_attention(std::span<const AttentionRow* const> rows);
// The same row by row, where each member has as many.
std::vector<AttentionRow> mean_of_members(std::vector<std::vector<AttentionRow>> members);

// Source to source, target to target, and target to source.
enum class HeadSite { encoder, decoder, source };
constexpr std::array kHeadSites{HeadSite::encoder, HeadSite::decoder, HeadSite::source};

// A batch run through one member of a network, with its true targets as the decoder's input. When
// the context is recording, backward() then gives the gradient of the loss that `how` describes.
class TeacherForcing {
 public:
  TeacherForcing(Context& cx, const Network& network, std::span<const Example> examples,
                 CrossEntropy how = {}, SampledSoftmax* sampled = nullptr);

  // EOS tokens are counted in all of these.
  int target_tokens() const { return losses_.rows; }
  // For each example, in the order given.
  std::vector<double> log_probabilities() const {
    return log_probabilities(token_losses().values());
  }
  // The same from other `losses`, which are laid out as its own are.
  std::vector<double> log_probabilities(std::span<const double> losses) const;
  // The negative log-likelihood of each token, in no stated order.
  Download<double> token_losses() const { return Download<double>(losses_.slice_cols(0, 1)); }
  Tensor losses() const { return losses_; }  // [tokens, 2]: the same, and with label smoothing
  // A row for each target token of one example, or none if the network has no attention. With
  // foresight, those but the EOS's are its rows.
  std::vector<AttentionRow> attention(int example) const;

  // For losses on the attention. A step has a row for each example that reaches it.
  std::span<const AttentionWeights> steps_of_attention() const { return attention_; }
  // As in Decoding: the first has the rows of the second step.
  std::span<const AttentionWeights> steps_of_foresight() const { return foresight_; }
  // By layer, in a network that has heads there.
  std::span<const HeadAttention> heads(HeadSite site) const {
    return heads_.at(static_cast<size_t>(site));
  }
  std::span<const Step> steps() const { return steps_; }
  int example_in_row(size_t row) const { return order_[row]; }
  int length_in_row(size_t row) const { return lengths_[row]; }

 private:
  std::vector<int> order_;    // the example in each row of a step
  std::vector<int> lengths_;  // of its target, with EOS
  std::vector<Step> steps_;
  Tensor losses_;
  std::vector<AttentionWeights> attention_, foresight_;
  std::array<std::vector<HeadAttention>, kHeadSites.size()> heads_;
};

}  // namespace regard
