#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/languages.h"
#include "faithful/translation_memory.h"
#include "io/safetensors.h"
#include "model_file/calibration.h"
#include "model_file/search_defaults.h"
#include "model_file/shortlist.h"
#include "models/network.h"
#include "models/resnet.h"
#include "tokenize/codec.h"

namespace regard {

Setting& declare_token_kind(SettingList& list, std::string_view name, TokenKind& kind,
                            std::string_view help);

// What a model knows about its text.
struct TextSettings {
  TokenKind source_tokens = TokenKind::subword;
  TokenKind target_tokens = TokenKind::subword;
  LetterCase fold_case = LetterCase::mixed;
  std::string source_language, target_language;
  bool sort_tags = false;

  void declare(SettingList& list);

  LanguagePair languages() const { return {source_language, target_language}; }
  // A word token would hold a stand-in together with its punctuation.
  bool can_have_stand_ins() const {
    return source_tokens != TokenKind::word && target_tokens != TokenKind::word;
  }
  bool has_subwords() const {
    return source_tokens == TokenKind::subword || target_tokens == TokenKind::subword;
  }
};

// All that a model file holds.
struct ModelFile {
  NetworkSettings settings;
  TextSettings text;
  std::shared_ptr<const Tokenizer> source, target;
  std::shared_ptr<const Tokenizer> tags;  // only if it reads feature tags
  std::unique_ptr<Masker> masker;         // only if it has stand-ins
  TranslationMemory memory;               // of --remember
  std::shared_ptr<Network> network;
  std::unique_ptr<ResNet> image_encoder;  // only if it reads pictures, and not their features
  Shortlist shortlist;
  bool quantized = false;  // in its file
  SearchDefaults search;   // what `translate` does unless told otherwise
  Options training;        // the settings that it was trained with, for the record
  Options outcome;         // how far it was trained, and how it scored

  // Whether rare words were left out of its vocabulary, so that training has shown it UNK.
  bool has_met_unk = false;
  // The source language, if its case is folded by rules of its own. No model of format 1 has one.
  std::string fold_language;
  bool has_plain_captions = false;  // it learnt them in lower case, without punctuation

  std::optional<Calibration> calibration;  // only if its answers are right or wrong

  // The search that validated best. load_model() puts it in the place of that in `search`.
  Options tuned;

  // A model of several languages has a model here for each pair of them, and is used through those.
  // Each has its own masker, memory, shortlist and tuned search, and shares all else.
  std::vector<ModelFile> directions;
  int language = 0;  // of such a one: its target's number in the network

  // Those, or else itself.
  std::span<ModelFile> each_direction() {
    return directions.empty() ? std::span(this, 1) : directions;
  }
  std::span<const ModelFile> each_direction() const {
    return directions.empty() ? std::span<const ModelFile>(this, 1) : directions;
  }
  // The one with exactly these languages, or null. Without `directions`, it serves any.
  const ModelFile* find_direction(const LanguagePair& languages) const;
  // The one that a user means, who may leave out either language. Refuses if there is not just one.
  const ModelFile& choose_direction(const LanguagePair& asked) const;
  void set_directions(std::span<const LanguagePair> pairs);
  // Call after changing what they share.
  void update_directions();
  // Their targets, by their numbers.
  std::vector<std::string> target_languages() const;

  // The oldest that can hold it, so that older releases open all that they can.
  int format_version() const {
    const bool is_symmetric = settings.encoder() == settings.decoder();
    const bool has_new_parts = settings.foresight || settings.stand_ins || memory.size() > 0 ||
                               !fold_language.empty() || training.contains("no-protect") ||
                               !directions.empty();
    const bool has_parts_for_words = settings.is_transducer() || settings.members > 1 ||
                                     text.sort_tags || training.contains("made-up-stems");
    const bool has_parts_for_sentences =
        settings.output_norm || search.min_length_margin > 0 || training.contains("balance") ||
        training.contains("tune-search") || training.contains("weight-decay");
    const bool has_later_papers_parts = settings.has_heads() || settings.cell == CellKind::ssru ||
                                        training.contains("adam-beta2") ||
                                        training.value("optimizer") == "soap";
    const bool is_newer = !is_symmetric || has_new_parts || has_parts_for_words ||
                          has_parts_for_sentences || has_later_papers_parts;
    return is_newer ? 2 : 1;
  }
  bool has_word_tokens() const {
    return source->kind() == TokenKind::word && target->kind() == TokenKind::word;
  }
  // Whether it has the network that sentences get by default, with stand-ins or from before them.
  bool has_sentence_defaults() const {
    return source->kind() == TokenKind::subword && text.can_have_stand_ins() &&
           settings.layer_norm && !training.contains("no-protect");
  }
  // As a model of words does.
  bool answers_right_or_wrong() const {
    const std::string validated = training.value("valid-metric");
    return validated == "accuracy" || validated.ends_with("error");
  }
  // As in pronunciation or inflection.
  bool spells_single_words() const {
    return answers_right_or_wrong() && !masker && !text.has_subwords() &&
           source->kind() != TokenKind::word;
  }
  bool has_shortlist() const {
    return std::ranges::any_of(each_direction(),
                               [](const ModelFile& each) { return !each.shortlist.empty(); });
  }
  // Whether its attention was drawn to links that training learnt.
  bool is_guided() const { return training.value("guide-attention") == "true"; }
  // Every setting that it records, as `train` takes them.
  Options all_settings() const;
  Codec codec() const {
    return {source.get(),  target.get(), tags.get(),         text.fold_case, settings.copy,
            fold_language, masker.get(), settings.stand_ins, text.sort_tags, language};
  }
  VocabularySizes vocabulary_sizes() const {
    return {codec().source_size(), target->size(), tags ? tags->size() : 0,
            static_cast<int>(target_languages().size())};
  }
};

constexpr int kNewestFormat = 2;
constexpr size_t kMostDirections = 200;

// What a checkpoint stores beyond its model.
struct Attachments {
  std::vector<StoredTensor> tensors;
  std::map<std::string, Options> sections;
};

std::vector<int64_t> stored_shape(const Weight& weight);

void save_model(const std::string& path, const ModelFile& model,
                const Attachments& attachments = {});
// What that would write.
std::string model_bytes(const ModelFile& model);

// All but the weights' values, for which no memory is taken.
ModelFile read_model_outline(const SafetensorsFile& file);
// The weights are of type `real`, even those stored as int8, and are not yet packed.
ModelFile read_model(const SafetensorsFile& file, DType real = DType::f32);
// Ready for use with `backend`, or on the host with any other back end of the same kind.
// The weights must not change afterwards.
ModelFile load_model(SafetensorsFile opened, Backend& backend);

// The metadata entries "SECTION.name".
Options read_section(const SafetensorsFile& file, const std::string& section);
// Refuses a file that lacks this tensor, or has it with another type or shape.
std::span<const std::byte> read_tensor(const SafetensorsFile& file, const StoredTensor& wanted);

// A few labelled lines that tell a person what kind of model this is.
std::vector<std::string> summarize(const ModelFile& model);

}  // namespace regard
