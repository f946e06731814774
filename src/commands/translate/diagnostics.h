#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "commands/common/streaming.h"
#include "commands/translate/translate_settings.h"
#include "engine/attention_figure.h"

namespace regard {

// The warnings of a run of `translate`, and its picture of the attention.
class Diagnostics {
 public:
  Diagnostics(const TranslateSettings& settings, std::vector<std::string> files,
              Listener& listener);

  // `place` gives "line 3".
  void add(const Translation& translation, bool was_cut, const std::string& file,
           const std::function<std::string()>& place);
  void finish();

 private:
  static constexpr int kMostFigures = 50;

  const TranslateSettings& settings_;
  Listener& listener_;
  LineWarnings warnings_;
  int64_t seen_ = 0, at_limit_ = 0, doubtful_ = 0, drawable_ = 0;
  std::string first_at_limit_, first_doubt_;
  std::optional<OutputFile> picture_;
  std::vector<AttentionFigure> figures_;
};

}  // namespace regard
