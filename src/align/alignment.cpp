#include "align/alignment.h"

#include <algorithm>

#include "base/text_parts.h"

namespace regard {

Setting& declare_alignment_offset(SettingList& list, AlignmentOffset& offset) {
  return list.add(
      "alignment-offset", offset, {"auto", "0", "1"},
      "Align a token by the step that predicts it (0) or the next (1); auto is 1 for Luong's "
      "content scores on a one-way encoder with no foresight");
}

int offset_for(const Network& network, AlignmentOffset choice) {
  if (choice == AlignmentOffset::automatic) return network.alignment_offset();
  return choice == AlignmentOffset::next_step ? 1 : 0;
}

std::vector<std::vector<AttentionRow>> forced_attention(Context& cx, const Network& network,
                                                        std::span<const Example> examples) {
  return mean_over_members(network, [&](const Network& member) {
    cx.begin_inference();
    const TeacherForcing forced(cx, member, examples);
    std::vector<std::vector<AttentionRow>> found(examples.size());
    for (int b = 0; b < std::ssize(examples); ++b) found[b] = forced.attention(b);
    return found;
  });
}

int aligned_position(const AttentionRow& row, int source_tokens) {
  const auto words = std::min<ptrdiff_t>(std::ssize(row.weights), source_tokens - row.start);
  if (words <= 0) return source_tokens - 1;
  const auto first = row.weights.begin();
  return row.start + static_cast<int>(std::max_element(first, first + words) - first);
}

namespace {

// A token that holds several units shares its weight among them.
AttentionRow over_units(const AttentionRow& row, const UnitMap& source) {
  AttentionRow spread;
  const auto end = std::min(row.start + std::ssize(row.weights), std::ssize(source.tokens));
  for (int s = row.start; s < end; ++s) {
    const UnitMap::Range range = source.tokens[s];
    if (range.size() == 0) continue;
    if (spread.weights.empty()) spread.start = range.first;
    spread.weights.resize(std::max<size_t>(spread.weights.size(), range.end - spread.start));
    for (int u = range.first; u < range.end; ++u) {
      spread.weights[u - spread.start] += row.weights[s - row.start] / range.size();
    }
  }
  return spread;
}

}  // namespace

UnitAttention attention_between(std::span<const AttentionRow> rows, const UnitMap& source,
                                const UnitMap& target) {
  std::vector<AttentionRow> spread(rows.size());
  std::vector<std::vector<const AttentionRow*>> of_unit(target.units);
  for (size_t t = 0; t < rows.size(); ++t) {
    spread[t] = over_units(rows[t], source);
    for (int u = target.tokens[t].first; u < target.tokens[t].end; ++u) {
      if (!spread[t].weights.empty()) of_unit[u].push_back(&spread[t]);
    }
  }
  UnitAttention attention(of_unit.size());
  for (size_t u = 0; u < of_unit.size(); ++u) {
    if (!of_unit[u].empty()) attention[u] = mean_attention(of_unit[u]);
  }
  return attention;
}

void leave_out_punctuation(UnitMap& target, const Tokenizer& tokenizer,
                           std::span<const std::string> pieces) {
  std::vector<bool> is_mark(pieces.size()), has_more(target.units);
  for (size_t t = 0; t < pieces.size(); ++t) {
    const std::string text = to_valid_utf8(tokenizer.surface(pieces[t]));
    is_mark[t] = trim_punctuation("a" + std::string(trimmed(text))) == "a";
    for (int u = target.tokens[t].first; u < target.tokens[t].end && !is_mark[t]; ++u)
      has_more[u] = true;
  }
  for (size_t t = 0; t < pieces.size(); ++t) {
    UnitMap::Range& range = target.tokens[t];
    if (is_mark[t] && range.size() == 1 && has_more[range.first]) range = {};
  }
}

Links best_links(const UnitAttention& attention, double least) {
  Links links;
  for (int u = 0; u < std::ssize(attention); ++u) {
    const std::vector<double>& weights = attention[u].weights;
    const auto best = std::ranges::max_element(weights);
    if (best == weights.end() || *best < least) continue;
    links.push_back({attention[u].start + static_cast<int>(best - weights.begin()), u});
  }
  sort_links(links);
  return links;
}

}  // namespace regard
