#pragma once

#include "autoconfig/train_settings.h"

// For commands that take the flags of `train` beside their own.
namespace regard {

// Withholds those that need a whole run of their own, with its files as the user gave them.
inline void withhold_run_flags(SettingList& list, const TrainSettings& t) {
  const auto withhold = [&](const auto&... fields) { (list[fields].offered_if(false), ...); };
  withhold(t.files.model, t.files.keep_checkpoints, t.save_split, t.corpus_cache, t.remember,
           t.corpus_weights, t.monolingual, t.lexicons, t.guides.paths, t.guides.origin,
           t.captions.pictures.folder, t.captions.pictures.features, t.captions.encoder,
           t.captions.cache, t.captions.train_list, t.captions.valid_list, t.bf16_gradients);
}

// Those that the user gave. A command's own flag may have the name of one that it withholds.
inline TrainSpec training_of(const SettingList& parsed) {
  TrainSpec spec;
  withhold_run_flags(spec, *spec);
  for (const Setting& setting : parsed.all()) {
    if (setting.origin < Origin::file || !spec.has(setting.info.name)) continue;
    Options given;
    for (Options::Words& words : setting.print()) given.add(setting.info.name, std::move(words));
    spec.apply(given, setting.origin);
  }
  return {spec};  // a copy, which offers them all again
}

}  // namespace regard
