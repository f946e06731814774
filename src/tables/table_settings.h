#pragma once

#include "base/languages.h"
#include "settings/setting_list.h"
#include "tables/table_options.h"

namespace regard {

// How to read pairs or tables, and the file that settings came from.
struct TableSettings {
  TableOptions table;
  std::string config;

  void declare(SettingList& list);
  // For every command but `train`, where these flags belong to the model.
  void declare_languages(SettingList& list);

  LanguagePair languages() const { return {table.source_language, table.target_language}; }
};

}  // namespace regard
