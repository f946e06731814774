#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/attention_figure.h"
#include "metrics/metric.h"
#include "report/training_curves.h"
#include "vision/image_library.h"

namespace regard {

// What a report's page shows.
struct Report {
  struct Output {
    std::string text;
    double log_probability = 0;
    std::shared_ptr<const AttentionFigure> figure;
  };
  struct System {
    std::string name;
    std::vector<std::string> summary;
    int alignment_offset = 0;
    std::vector<Output> outputs;  // for each source
  };

  std::string title;
  std::vector<std::string> sources;
  std::vector<ImageLibrary::Preview> pictures;  // for each source, or for none
  References references;                        // for each source, or for none
  std::vector<System> systems;
  std::vector<std::unique_ptr<Metric>> metrics;
  std::vector<TrainingCurves> logs;
};

// One HTML file that needs no other.
std::string as_page(const Report& report);

}  // namespace regard
