#include "data/lexicon.h"

#include <map>
#include <unordered_map>

#include "align/alignment.h"
#include "search/scoring.h"

namespace regard {

Dictionary derive_dictionary(Backend& backend, const ModelFile& model, const TextCorpus& pairs,
                             const EncodedCorpus& encoded, AlignmentOffset offset) {
  const Codec codec = model.codec();
  std::unordered_map<std::string, std::map<std::string, int>> links;
  const int shift = offset_for(*model.network, offset);
  const auto count_links = [&](const TeacherForcing& batch, std::span<const int> indices) {
    for (int b = 0; b < std::ssize(indices); ++b) {
      const size_t pair = encoded.kept[indices[b]];
      const SourceTokens read = codec.read(pairs.source(pair));
      const std::vector<std::string> source = codec.spell(pairs.source(pair), read);
      const std::vector<std::string> target = codec.spell_target(pairs.target(pair), read);
      const std::vector<AttentionRow> rows = batch.attention(b);
      for (size_t t = 0; t < target.size(); ++t) {
        ++links[source[aligned_position(rows[t + shift], read.text_tokens)]][target[t]];
      }
    }
  };
  Context cx(backend);
  force_in_batches(cx, *model.network, encoded.corpus.examples(), kScoredTogether, count_links);

  Dictionary dictionary;
  for (const auto& [source, targets] : links) {
    double total = 0;
    for (const auto& [target, count] : targets) total += count;
    for (const auto& [target, count] : targets) dictionary.offer(source, target, count / total);
  }
  return dictionary;
}

}  // namespace regard
