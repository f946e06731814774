#include "align/aligner.h"

#include "align/posterior.h"
#include "search/scoring.h"

namespace regard {

Aligner::Aligner(Backend& backend, const ModelFile& model, Units units, Method method)
    : model_(&model), units_(units), method_(method), context_(backend) {}

Aligner::Pair Aligner::read(const Input& source, std::string_view target, int most_tokens) const {
  const Codec codec = model_->codec();
  Pair pair{codec.read(source, most_tokens)};
  if (pair.source.tokens.empty()) return pair;
  pair.target = codec.read_target(target, pair.source);
  pair.source_units = codec.source_units(source, pair.source, units_.source);
  pair.target_units = codec.target_units(target, pair.source, units_.target);
  return pair;
}

std::vector<UnitAttention> Aligner::operator()(std::span<const Pair> pairs, int batch_size) {
  std::vector<Example> examples(pairs.size());
  for (size_t i = 0; i < pairs.size(); ++i) {
    if (pairs[i].target.empty()) continue;
    examples[i] = {pairs[i].source.tokens, pairs[i].target, 0, pairs[i].source.copies};
  }
  std::vector<UnitAttention> found(pairs.size());
  for_each_batch(
      examples, batch_size, [&](std::span<const Example> batch, std::span<const int> indices) {
        const std::vector<std::vector<AttentionRow>> rows = rows_for(batch);
        for (size_t b = 0; b < batch.size(); ++b) {
          const Pair& pair = pairs[indices[b]];
          found[indices[b]] = attention_between(rows[b], pair.source_units, pair.target_units);
        }
      });
  return found;
}

std::vector<std::vector<AttentionRow>> Aligner::rows_for(std::span<const Example> batch) {
  const Network& network = *model_->network;
  if (method_.posterior) return posterior_attention(context_.backend(), network, batch);
  context_.begin_inference();
  const TeacherForcing forced(context_, network, batch);
  std::vector<std::vector<AttentionRow>> found;
  for (int b = 0; b < std::ssize(batch); ++b) {
    std::vector<AttentionRow>& rows = found.emplace_back(forced.attention(b));
    rows.erase(offset_for(network, method_.offset) == 1 ? rows.begin() : rows.end() - 1);
  }
  return found;
}

}  // namespace regard
