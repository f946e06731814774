#include "engine/head_maps.h"

#include "engine/line.h"

namespace regard {
namespace {

// The kernel keeps no head's weights, so this one attends again, alone.
std::vector<AttentionRow> weights_of_head(Context& cx, HeadAttention step, int head) {
  const int size = step.head_size();
  for (Var* part : {&step.queries, &step.keys, &step.values})
    *part = part->slice_cols(head * size, size);
  step.heads = 1;
  step = attend_heads(cx, step, true);
  const AttentionRows all({step.weights, step.extents}, 0, step.weights.rows);
  std::vector<AttentionRow> rows(step.weights.rows);
  for (size_t r = 0; r < rows.size(); ++r) rows[r] = all[r];
  return rows;
}

HeadMaps of_sentence(Backend& backend, const ModelFile& model, const InputPair& pair,
                     size_t most_weights) {
  const Codec codec = model.codec();
  const SourceTokens read = codec.read_pair(pair, model.search.max_input_length);
  const std::vector<Token> target = codec.read_target(pair.target, read);
  const NetworkSettings& settings = model.settings;
  const size_t tokens = read.size() + target.size() + 2;
  const size_t layers = std::max(settings.encoder().layers, settings.decoder().layers);
  if (read.empty() || tokens * tokens * layers * settings.heads > most_weights) return {};

  std::vector<std::string> sources = codec.spell(pair.source, read);
  if (model.network->reads_eos()) sources.emplace_back(kEosPiece);
  std::vector<std::string> targets = codec.pieces(target, read);
  targets.emplace_back(kEosPiece);
  HeadMaps found{show_tokens(*model.source, sources, read.text_tokens),
                 show_tokens(*model.target, targets, target.size())};

  Context cx(backend);
  const Example example = Example::of(read, target);
  const TeacherForcing forced(cx, *model.network, {&example, 1});
  for (const HeadSite site : kHeadSites) {
    for (int layer = 0; const HeadAttention& step : forced.heads(site)) {
      for (int head = 0; head < step.heads; ++head)
        found.maps.push_back({site, layer, head, weights_of_head(cx, step, head)});
      ++layer;
    }
  }
  return found;
}

}  // namespace

HeadMaps head_maps(Backend& backend, const ModelFile& model, const InputPair& pair,
                   size_t most_weights) {
  if (!model.settings.has_heads()) return {};
  if (!model.masker) return of_sentence(backend, model, pair, most_weights);
  const auto sentences = split_pair(pair, *model.masker);
  if (sentences.empty()) return {};
  const auto& [source, target] = sentences.front();
  return of_sentence(backend, model, {{source, pair.source.tags}, target}, most_weights);
}

}  // namespace regard
