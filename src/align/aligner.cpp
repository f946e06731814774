#include "align/aligner.h"

#include "align/posterior.h"
#include "search/batching.h"

namespace regard {
namespace {

// For each example, a row for each target token.
std::vector<std::vector<AttentionRow>> token_attention(Context& cx, const Network& network,
                                                       std::span<const Example> batch,
                                                       AlignmentMethod method) {
  if (method.posterior) return posterior_attention(cx.backend(), network, batch);
  std::vector<std::vector<AttentionRow>> found = forced_attention(cx, network, batch);
  for (std::vector<AttentionRow>& rows : found)
    rows.erase(offset_for(network, method.offset) == 1 ? rows.begin() : rows.end() - 1);
  return found;
}

}  // namespace

TokenizedPair tokenize_pair(const ModelFile& model, const InputPair& text, Units units,
                            int most_tokens) {
  const Codec codec = model.codec();
  TokenizedPair pair{codec.read_pair(text, most_tokens)};
  if (pair.source.tokens.empty()) return pair;
  pair.target = codec.read_target(text.target, pair.source);
  pair.source_units = codec.source_units(text.source, pair.source, units.source);
  pair.target_units = codec.target_units(text.target, pair.source, units.target);
  if (model.settings.foresight) {
    leave_out_punctuation(pair.target_units, *model.target,
                          codec.spell_target(text.target, pair.source));
  }
  return pair;
}

std::vector<UnitAttention> find_attention(Backend& backend, const Network& network,
                                          std::span<const TokenizedPair> pairs,
                                          AlignmentMethod method, int batch_size) {
  std::vector<Example> examples(pairs.size());
  for (size_t i = 0; i < pairs.size(); ++i) {
    if (pairs[i].target.empty()) continue;
    examples[i] = Example::of(pairs[i].source, pairs[i].target);
  }
  std::vector<UnitAttention> found(pairs.size());
  Context cx(backend);
  for_each_batch(examples, batch_size, [&](std::span<const Example> batch, auto indices) {
    const auto rows = token_attention(cx, network, batch, method);
    for (size_t b = 0; b < batch.size(); ++b) {
      const TokenizedPair& pair = pairs[indices[b]];
      found[indices[b]] = attention_between(rows[b], pair.source_units, pair.target_units);
    }
  });
  return found;
}

}  // namespace regard
