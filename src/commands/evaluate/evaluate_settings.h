#pragma once

#include <string>

#include "commands/common/idle_machine.h"
#include "commands/evaluate/test_files.h"
#include "data/link_file.h"
#include "tables/table_settings.h"

namespace regard {

enum class ResultFormat { text, json };

// Everything that `evaluate` is told.
struct EvaluateSettings {
  TestFiles files{{{"-"}}};
  std::vector<std::string> reference_paths;
  TableSettings reading;
  ResultFormat format = ResultFormat::text;
  std::string metrics = "bleu,chrf";
  EvaluationSettings evaluation;
  bool captions = false;
  bool plain_captions = true;
  LinkOrigin links_from = LinkOrigin::automatic;
  IdleMachineSettings machine;

  void declare(SettingList& list);
  // Fits the rest to what the user has given. Refuses choices that contradict each other.
  void reconcile(const SettingList& list);
};

}  // namespace regard
