#pragma once

#include <array>
#include <string>
#include <vector>

#include "data/text_corpus.h"
#include "engine/machine.h"
#include "model_file/model_file.h"
#include "tables/table_settings.h"
#include "train/hyperparameters.h"
#include "vision/pictures.h"

namespace regard {

enum class Preset {
  none,
  reference,
  luong,
  bahdanau,
  encdec,
  show_attend_tell,
  transformer,
  transformer_tiny
};

void declare_preset(SettingList& list, Preset& preset);

Options preset_options(Preset preset);

// What `train` is told of pictures, beside what a model records.
struct CaptionSources {
  PictureSettings pictures;
  std::string encoder, cache;
  std::string train_list, valid_list;

  void declare(SettingList& list);
};

// The settings that a model records only if they have other values than these.
inline constexpr std::array<std::pair<const char*, const char*>, 7> kRecordedIfUsed{
    {{"guide-attention", "false"},
     {"no-protect", "false"},
     {"made-up-stems", "0"},
     {"adam-beta2", "0.999"},
     {"weight-decay", "0"},
     {"balance", "false"},
     {"tune-search", "false"}}};

// Everything that `train` is told.
struct TrainSettings {
  std::vector<std::vector<std::string>> train, valid;
  std::vector<std::string> corpus_weights, monolingual, lexicons;
  bool has_valid = false;  // in files or in memory
  int widest_student = 0;  // for `distill`: the most units that the rules may choose
  RunFiles files;
  std::string fine_tune, save_split, corpus_cache;
  bool bf16_gradients = false;
  TableSettings reading;
  LinkFiles guides;
  Units units;
  CaptionSources captions;
  Preset preset = Preset::none;
  TokenKind tokens = TokenKind::subword;
  TextSettings text;
  std::string source_tokenizer, target_tokenizer;
  std::vector<std::string> protect;
  bool remember = false;
  DataSettings data;
  NetworkSettings network;
  Hyperparameters hyper;
  Limits limits;
  SearchDefaults search;
  MachineSettings machine;

  void declare(SettingList& list);
  // The traits that depend on several of its parts.
  void declare_dependencies(SettingList& list);

  bool validates() const { return has_valid || captions.pictures.is_given() || data.hold_out > 0; }
  bool can_share_tokens() const {
    return text.source_tokens == text.target_tokens && source_tokenizer == target_tokenizer;
  }
  bool is_guided() const { return hyper.guide_attention || !guides.paths.empty(); }
  // With the languages, which choose the columns.
  TableOptions table_options() const;
  // The settings, beside the network's, that a model records and a resumed run must repeat.
  Options training_record() const;
};

using TrainSpec = Layered<TrainSettings>;

}  // namespace regard
