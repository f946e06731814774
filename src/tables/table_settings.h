#pragma once

#include "settings/setting_list.h"
#include "tables/table_options.h"

namespace regard {

// How to read pairs or tables, and --config, which with_config() has dealt with by the time
// settings are read.
struct TableSettings {
  TableOptions table;
  std::string config;

  void declare(SettingList& list);
  // For every command but `train`, where these flags belong to the model.
  void declare_languages(SettingList& list);
};

}  // namespace regard
