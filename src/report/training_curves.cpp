#include "report/report.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/fail.h"
#include "base/unicode.h"
#include "io/line_reader.h"
#include "tables/archives.h"

namespace regard {
namespace {

// Averages neighbouring points, so that a long log does not make a large page.
Curve thinned(const Curve& curve) {
  constexpr size_t kMostPoints = 600;
  const size_t stride = (curve.steps.size() + kMostPoints - 1) / kMostPoints;
  Curve thin;
  for (size_t first = 0; first < curve.steps.size(); first += stride) {
    const size_t end = std::min(first + stride, curve.steps.size());
    double sum = 0;
    for (size_t i = first; i < end; ++i) sum += curve.values[i];
    thin.steps.push_back(curve.steps[end - 1]);
    thin.seconds.push_back(curve.seconds[end - 1]);
    thin.values.push_back(sum / static_cast<double>(end - first));
  }
  return thin;
}

bool is_plotted(const std::string& key) {
  return key == "loss" || key == "attention_penalty" || key == "learning_rate" ||
         key == "target_tokens_per_second" || key.starts_with("valid_");
}

}  // namespace

TrainingCurves read_training_curves(const std::string& path) {
  LineReader reader(path, {.decompressor = open_decompressor});
  TrainingCurves curves{.name = reader.name()};
  int64_t faulty = 0;
  for (std::string line; reader.next_whole(line);) {
    if (is_blank(line)) continue;
    if (faulty > 0) {
      refuse(
          "{}, line {}: this is not a line of a training log; give --log a file that `train --log` "
          "wrote",
          reader.name(), faulty);
    }
    const auto entry = nlohmann::json::parse(line, nullptr, false);
    const auto has_number = [&](const char* key) {
      return entry.is_object() && entry.contains(key) && entry[key].is_number();
    };
    if (!has_number("step") || !has_number("seconds")) {
      faulty = reader.line_number();
      continue;
    }
    for (const auto& [key, value] : entry.items()) {
      if (!is_plotted(key) || !value.is_number()) continue;
      Curve& curve = curves.measures[key];
      curve.steps.push_back(entry["step"]);
      curve.seconds.push_back(entry["seconds"]);
      curve.values.push_back(value);
    }
  }
  if (curves.measures.empty()) {
    refuse("{} holds no training log; give --log a file that `train --log` wrote", reader.name());
  }
  for (auto& [key, curve] : curves.measures) curve = thinned(curve);
  return curves;
}

}  // namespace regard
