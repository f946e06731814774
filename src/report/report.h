#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "engine/attention_figure.h"
#include "engine/head_maps.h"
#include "metrics/metric.h"
#include "regard/results.h"
#include "vision/image_library.h"

namespace regard {

// What a training log says of one measure.
struct Curve {
  std::vector<double> steps, seconds, values;
};

struct TrainingCurves {
  std::string name;
  std::map<std::string, Curve> measures;  // by their keys in the log
};

// What a report's page shows.
struct Report {
  struct Output {
    std::string text;
    double log_probability = 0;
    std::shared_ptr<const AttentionFigure> figure;
    double confidence = 1;
    std::vector<std::string> checks;
    std::vector<std::pair<std::string, double>> answers;  // for words: the best, with confidence
    HeadMaps heads;
  };
  struct System {
    std::string name;
    std::vector<std::string> summary;
    int alignment_offset = 0;
    std::vector<Output> outputs;  // for each source
    bool has_heads = false;       // of which only the first outputs have maps
  };

  std::string title;
  bool has_words = false;        // whose answers are right or wrong
  bool has_symbols = false;      // those answers have spaces between their symbols
  bool is_running_text = false;  // as a treebank is, whose every row is a source
  std::vector<std::string> sources;
  std::vector<ImageLibrary::Preview> pictures;  // for each source, or for none
  References references;                        // for each source, or for none
  std::vector<int> rows;                        // of a table: how many have each source
  std::vector<System> systems;
  std::vector<std::unique_ptr<Metric>> metrics;
  std::vector<TrainingCurves> logs;
};

// One HTML file that needs no other.
std::string as_page(const Report& report);

// page/index.html with its style and scripts in it. cmake/Page.cmake writes the definition.
extern const std::string_view kPageText;

// Refuses a file that is not a training log. A last line may be cut, since the run may be going on.
TrainingCurves read_training_curves(const std::string& path);

}  // namespace regard
