#include "autoconfig/train_settings.h"

#include <fmt/format.h>

#include "vision/encoder_store.h"

namespace regard {

void CaptionSources::declare(SettingList& list) {
  list.group("Pictures");
  pictures.declare(list);
  list.add("image-encoder", encoder, "NAME|FILE",
           fmt::format("A ResNet's weights, or their name on huggingface.co; by default {}",
                       kDefaultEncoder));
  list.add("feature-cache", cache, "FOLDER",
           "Where features are kept; by default in ~/.cache/regard");
  list.add("train-list", train_list, "FILE", "Train only on the pictures that this names");
  list.add("valid-list", valid_list, "FILE", "Validate on these pictures of the captions");
}

void TrainSettings::declare(SettingList& list) {
  list.group("Files");
  list.add("train", train, "PAIRS",
           "One table, or two line-aligned files; may be repeated. For several languages in one "
           "model, put each corpus's before its first file, as in en:de=FILE");
  list.add("valid", valid, "PAIRS",
           "Pairs that choose the model that is kept; by default some are held out of --train");
  list.add("monolingual", monolingual, "FILE",
           "Plain text in the target language, which is translated back and learnt from");
  list.add("lexicon", lexicons, "FILE",
           "Tables of source and target words, which help beside the sentences");
  list.add("corpus-weights", corpus_weights, "X...",
           "How often to learn from a pair of each --train, in their order, such as 3 1");
  files.declare(list);
  list.add("fine-tune", fine_tune, "MODEL", "Start from this model, and add to its vocabulary");
  list.add("save-split", save_split, "FILE", "Write the held-out pairs here, as a table");
  list.add("corpus-cache", corpus_cache, "FOLDER",
           "Tokenise the pairs once into this folder, and train from there, so that they need not "
           "fit in memory");
  declare_preset(list, preset);
  reading.declare(list);

  list.group("Text");
  declare_token_kind(list, "tokens", tokens,
                     "Split at white space, into characters, into learnt pieces, or into letters "
                     "and their accents");
  text.declare(list);
  list.add("source-tokenizer", source_tokenizer, "FILE", "A SentencePiece model for the source");
  list.add("target-tokenizer", target_tokenizer, "FILE", "A SentencePiece model for the target");
  list.add("protect", protect, "PATTERN",
           "Regular expressions (ICU's) for more text that must come through unchanged");
  list.add("remember", remember,
           "Keep the pairs in the model, so that a known source gets its known answer");
  data.declare(list);

  network.declare(list);
  captions.declare(list);
  hyper.declare(list);
  list.group("Guided alignment");
  list.add("guided-alignment", guides.paths, "FILE",
           "Draw the attention to these links: a file for each --train, a line for each pair");
  declare_link_origin(list, guides.origin, "those files");
  units.declare(list);
  limits.declare(list);
  search.declare(list);
  machine.declare(list);
  list.add("bf16-gradients", bf16_gradients, "Under mpirun, halve what the ranks send each other");

  declare_dependencies(list);
  list.mark_common(train, valid, files.model, files.overwrite, files.resume, files.log, fine_tune,
                   preset, reading.table.source_column, reading.table.target_column,
                   reading.table.features_column, reading.config, tokens, text.source_language,
                   text.target_language, network.hidden_size, network.attention, limits.epochs,
                   limits.max_time, machine.threads);
}

TableOptions TrainSettings::table_options() const {
  TableOptions options = reading.table;
  options.source_language = text.source_language;
  options.target_language = text.target_language;
  return options;
}

// What the first release did not have is left out unless it is used, so a seed keeps its bytes.
Options TrainSettings::training_record() const {
  Options record = values_of(TrainingRecord{hyper, data});
  for (const auto& [name, unused] : kRecordedIfUsed) {
    if (record.value(name) == unused) record.erase(name);
  }
  return record;
}

void TrainSettings::declare_dependencies(SettingList& list) {
  const auto need = [&](std::string_view what, const std::function<bool()>& is_met,
                        const auto&... fields) { (list[fields].needs(what, is_met), ...); };
  list[data.hold_out].yields_to("--valid", [this] { return has_valid && data.hold_out > 0; });
  need(
      "--valid", [this] { return validates(); }, hyper.keep, hyper.valid_every, hyper.valid_metric,
      hyper.valid_tokenize, hyper.tune_search);
  need(
      "--valid", [this] { return validates() || limits.patience == 0; }, limits.patience);
  need(
      "--valid", [this] { return validates() || hyper.schedule != Schedule::plateau; },
      hyper.schedule);
  need(
      "--guided-alignment", [this] { return !guides.paths.empty(); }, guides.origin, units.source,
      units.target);
  need(
      "--guided-alignment or --guide-attention", [this] { return is_guided(); },
      hyper.guided_alignment_weight);
  need(
      "--attention local-p", [this] { return network.attention == AttentionKind::local_p; },
      hyper.position_guide);
  need(
      "--attention hard", [this] { return network.attention == AttentionKind::hard; },
      hyper.attention_losses.reward, hyper.attention_losses.entropy, search.look);
  need(
      "--images", [this] { return network.is_image_model(); }, captions.encoder, captions.cache,
      captions.train_list, captions.valid_list, data.plain_captions);
  list[hyper.sampled_softmax].yields_to("--architecture transducer",
                                        [this] { return network.is_transducer(); });
  need(
      "--stand-ins", [this] { return network.stand_ins; }, protect);
  need(
      "--copy", [this] { return network.copy; }, hyper.noise.hiding, hyper.noise.stems);
  need(
      "--tokens subword", [this] { return text.has_subwords(); }, data.subwords,
      hyper.noise.splitting);
}

}  // namespace regard
