#pragma once

#include <span>
#include <vector>

#include "align/links.h"
#include "models/teacher_forcing.h"
#include "tokenize/units.h"

namespace regard {

enum class AlignmentOffset { automatic, predicting_step, next_step };

Setting& declare_alignment_offset(SettingList& list, AlignmentOffset& offset);

int offset_for(const Network& network, AlignmentOffset choice);

// For each example, as TeacherForcing::attention, and of an ensemble the mean.
std::vector<std::vector<AttentionRow>> forced_attention(Context& cx, const Network& network,
                                                        std::span<const Example> examples);

// Makes that mean from what find(member) gives.
template <class Find>
std::vector<std::vector<AttentionRow>> mean_over_members(const Network& network, const Find& find) {
  std::vector<std::vector<std::vector<AttentionRow>>> found;  // [example][member]
  for (const Network* member : network.members()) {
    auto own = find(*member);
    found.resize(own.size());
    for (size_t i = 0; i < own.size(); ++i) found[i].push_back(std::move(own[i]));
  }
  std::vector<std::vector<AttentionRow>> means;
  means.reserve(found.size());
  for (auto& members : found) means.push_back(mean_of_members(std::move(members)));
  return means;
}

// The position with the most weight among the first `source_tokens`, so never an EOS.
int aligned_position(const AttentionRow& row, int source_tokens);

// A row for each word or letter of a target, over those of its source.
using UnitAttention = std::vector<AttentionRow>;

// `rows` has one for each target token. A source unit gets the sum of its tokens' weights, and a
// target unit the mean of its tokens' rows. What went to an EOS or a tag is left out.
UnitAttention attention_between(std::span<const AttentionRow> rows, const UnitMap& source,
                                const UnitMap& target);

// Foresight links the full stop of "Rad." to the source's as surely as it links the word, so a word
// is better judged without its punctuation. `pieces` are the tokens of `target`.
void leave_out_punctuation(UnitMap& target, const Tokenizer& tokenizer,
                           std::span<const std::string> pieces);

// The weight that a link needs from foresight, as chosen on the Hansards' trial sentences.
constexpr double kForesightThreshold = 0.45;

// Links each target unit to the source unit with the most weight, if that is at least `least`.
Links best_links(const UnitAttention& attention, double least = 0);

enum class Combination {
  geometric_mean,
  mean,
  intersection,
  grow_diagonal,
  grow_diagonal_final,
  either
};

constexpr bool takes_mean(Combination how) { return how <= Combination::mean; }

// One alignment from the attention of two models. `backward` is that of a model from target to
// source. `least` is the weight that a link needs: as a mean of the two, or else in its own
// direction.
Links combine_links(const UnitAttention& forward, const UnitAttention& backward, Combination how,
                    double least);

}  // namespace regard
