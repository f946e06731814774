#pragma once

#include <string>

#include "commands/common/job.h"
#include "commands/evaluate/test_set.h"
#include "data/link_file.h"
#include "metrics/bootstrap.h"
#include "metrics/metric.h"

namespace regard {

enum class ResultFormat { text, json };

// Everything that `evaluate` is told.
struct EvaluateSettings {
  TestFiles files;
  TableSettings reading;
  ResultFormat format = ResultFormat::text;

  std::string metrics = "bleu,chrf";
  MetricOptions metric_options;
  bool captions = false;
  bool plain_captions = true;
  LinkOrigin links_from = LinkOrigin::automatic;

  bool confidence = false;
  int resamples = Resampling{}.count;
  int seed = Resampling{}.seed;

  bool by_length = false;
  int length_step = 10;
  IdleMachineSettings machine;

  void declare(SettingList& list);
  // Fits the rest to what the user has `chosen`. Refuses choices that contradict each other.
  void reconcile(const Options& chosen);

  bool needs_bootstrap() const { return confidence || !files.baseline.empty(); }
};

}  // namespace regard
