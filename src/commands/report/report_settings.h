#pragma once

#include <string>
#include <vector>

#include "engine/machine.h"
#include "engine/search_settings.h"
#include "metrics/metric.h"
#include "report/report.h"
#include "tables/table_settings.h"
#include "vision/pictures.h"

namespace regard {

// Everything that `report` is told.
struct ReportSettings {
  std::vector<std::string> models, input, logs;
  std::string source, title;
  std::string output = "-";
  int max_sentences = 0;
  TableSettings reading;
  PictureSettings pictures;
  PictureChoice choice;
  std::string metrics;
  MetricOptions metric_options;
  SearchSettings search{.use = SearchUse::report};
  MachineSettings machine;

  void declare(SettingList& list);
  // Refuses a call that has nothing to show.
  void check() const;
};

// Gives a report the sentences or pictures that `model` is to be shown, and any references.
void read_report_sources(Report& report, const ReportSettings& settings, const ModelFile& model,
                         Listener& listener);

}  // namespace regard
