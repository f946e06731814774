#include "align/aligner.h"

#include "search/batching.h"

namespace regard {

Dictionary derive_dictionary(Backend& backend, const ModelFile& model,
                             std::span<const InputPair> pairs, AlignmentOffset offset) {
  const Codec codec = model.codec();
  std::vector<SourceTokens> sources(pairs.size());
  std::vector<std::vector<Token>> answers(pairs.size());
  std::vector<Example> examples(pairs.size());
  for (size_t i = 0; i < pairs.size(); ++i) {
    sources[i] = codec.read(pairs[i].source);
    answers[i] = codec.read_target(pairs[i].target, sources[i]);
    examples[i] = Example::of(sources[i], answers[i]);
  }
  LinkCounter links;
  const int shift = offset_for(*model.network, offset);
  Context cx(backend);
  const auto count_links = [&](std::span<const Example> some, std::span<const int> indices) {
    const auto attention = forced_attention(cx, *model.network, some);
    for (int b = 0; b < std::ssize(indices); ++b) {
      const InputPair& pair = pairs[indices[b]];
      const SourceTokens& read = sources[indices[b]];
      const std::vector<std::string> source = codec.spell(pair.source, read);
      const std::vector<std::string> target = codec.spell_target(pair.target, read);
      const std::vector<AttentionRow>& rows = attention[b];
      for (size_t t = 0; t < target.size(); ++t) {
        links.add(source[aligned_position(rows[t + shift], read.text_tokens)], target[t]);
      }
    }
  };
  for_each_batch(examples, kScoredTogether, count_links);
  return links.dictionary();
}

}  // namespace regard
