#include "model_file/model_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "base/wording.h"

namespace regard {
namespace {

std::string describe(const Tokenizer& tokenizer, const std::string& language) {
  constexpr std::array kKinds{"words", "characters", "subwords", "decomposed characters"};
  return fmt::format("{} {}{}", tokenizer.size() - kSpecialTokens,
                     kKinds.at(static_cast<size_t>(tokenizer.kind())),
                     language.empty() ? "" : " (" + language + ")");
}

}  // namespace

std::vector<std::string> summarize(const ModelFile& model) {
  const NetworkSettings& network = model.settings;
  const Options all = values_of(network).override_with(model.training);
  const auto flag = [&](const std::string& name) {
    return all.contains(name) ? all.value(name) : "unknown";
  };
  std::string attention = flag("attention");
  if (network.attends()) {
    if (network.is_local()) attention += ", D = " + flag("window");
    attention +=
        fmt::format(", {} score{}", flag("score"), network.input_feeding ? ", input feeding" : "");
  }
  if (network.is_transformer()) attention = "in every layer";
  if (network.has_heads()) {
    attention += fmt::format("; {}, feed-forward size {}, norms {}", counted(network.heads, "head"),
                             network.inner_size(), network.pre_norm ? "before" : "after");
  }
  if (network.is_transducer()) attention = "by a pointer that only moves on";
  if (network.is_image_model() && !network.attends()) attention = "uniformly";
  if (model.is_guided()) attention += ", guided by word links";
  if (network.foresight) attention += ", foresight";
  if (network.copy) attention += "; copies";
  if (network.stand_ins) attention += "; points at stand-ins";
  const bool by_tokens = all.contains("batch-tokens") && flag("batch-tokens") != "0";
  const std::string batch = by_tokens ? flag("batch-tokens") + " tokens" : flag("batch-size");
  const std::string source =
      network.is_image_model()
          ? fmt::format("{} features at each place of a picture", network.feature_size)
          : describe(*model.source, model.text.source_language);
  const StackSettings reader = network.encoder();
  const std::string own_stack =
      reader == network.decoder()
          ? ""
          : fmt::format(" of {} x {}", reader.layers,
                        flag(reader.cell == network.cell ? "cell" : "encoder-cell"));
  const std::string encoder = model.image_encoder
                                  ? fmt::format("frozen ResNet-{}", model.image_encoder->layers())
                              : network.is_image_model() ? "no"
                              : network.bidirectional    ? "two-way"
                                                         : "one-way";
  std::vector<std::string> lines{
      fmt::format(
          "Tokens:   {}{} to {}", source,
          model.tags ? fmt::format(" and {} tags", model.tags->size() - kSpecialTokens) : "",
          describe(*model.target, model.text.target_language)),
      fmt::format("Network:  {}{}, {} x {} {}{}, {}embeddings {}, {} encoder{}{}; {} weights{}",
                  network.members > 1 ? fmt::format("{} members, each ", network.members) : "",
                  flag("architecture"), network.layers, network.hidden_size, flag("cell"),
                  network.layer_norm ? " with layer norm" : "",
                  network.share_embeddings ? "shared " : "", network.embedding_size, encoder,
                  own_stack, network.reverse_source ? " on the reversed source" : "",
                  model.network->weights().count(), model.quantized ? " in int8" : ""),
      fmt::format("Attends:  {}", attention),
      fmt::format("Updates:  {} at {}, {} schedule, batches of {}, dropout {}", flag("optimizer"),
                  flag("learning-rate"), flag("schedule"), batch, flag("dropout"))};
  std::vector<std::string> directions;
  size_t remembered = 0;
  for (const ModelFile& each : model.each_direction()) {
    directions.push_back(each.text.source_language + " to " + each.text.target_language);
    remembered += each.memory.size();
    if (each.tuned.all().empty()) continue;
    lines.push_back(fmt::format("Search:   {}, as tuned on validation{}", as_flags(each.tuned),
                                model.directions.empty() ? "" : " for " + directions.back()));
  }
  if (!model.directions.empty())
    lines.insert(lines.begin(), fmt::format("Knows:    {}", fmt::join(directions, ", ")));
  if (remembered > 0)
    lines.push_back(fmt::format("Holds:    the text of {} pairs, from --remember", remembered));
  const std::span<const ModelFile> each = model.each_direction();
  const Masker* masker = each.front().masker.get();
  for (size_t i = 0; masker != nullptr && i < masker->conventions().patterns.size(); ++i)
    lines.push_back("Protects: " + excerpt(masker->conventions().patterns[i]));
  return lines;
}

}  // namespace regard
