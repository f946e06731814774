#include "commands/translate/diagnostics.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "report/heat_maps.h"

namespace regard {

Diagnostics::Diagnostics(const TranslateSettings& settings, std::vector<std::string> files,
                         Listener& listener)
    : settings_(settings), listener_(listener), warnings_(listener) {
  if (settings.attention_svg.empty()) return;
  files.push_back(settings.output);
  check_not_among("--attention-svg", settings.attention_svg, files);
  check_holds_no_model("--attention-svg", settings.attention_svg);
  picture_.emplace(settings.attention_svg);
}

void Diagnostics::add(const Translation& translation, bool was_cut, const std::string& file,
                      const std::function<std::string()>& place) {
  ++seen_;
  if (was_cut && !translation.has(WarningCode::input_cut)) {
    warnings_.add({WarningCode::input_cut, settings_.search.model.max_input_length},
                  file + ", " + place());
  }
  for (const Warning& warning : translation.warnings) {
    if (warning.code != WarningCode::output_at_limit) {
      warnings_.add(warning, file + ", " + place());
    } else if (at_limit_++ == 0) {
      first_at_limit_ = place();
    }
  }
  // A line with a warning of its own needs no second.
  const std::vector<std::string>& checks = translation.value.checks;
  if (translation.warnings.empty() && !checks.empty() && doubtful_++ == 0)
    first_doubt_ = fmt::format("{} ({})", place(), fmt::join(checks, ", "));
  if (picture_ && !translation.value.source_tokens.empty() && drawable_++ < kMostFigures) {
    figures_.push_back(*translation.value.figure);
  }
}

void Diagnostics::finish() {
  const char* items = settings_.search.has_markup() ? "paragraphs"
                      : settings_.search.document   ? "sentences"
                                                    : "lines";
  warnings_.finish();
  if (at_limit_ > 0) {
    listener_.warn(
        fmt::format("the output reached its length limit on {} of {} {}, first on {}; "
                    "--max-output-length sets another",
                    at_limit_, seen_, items, first_at_limit_));
  }
  const bool shows_checks = settings_.format == OutputFormat::jsonl || settings_.confidence;
  if (doubtful_ > 0 && !shows_checks) {
    listener_.warn(fmt::format(
        "the output may not say what the source says on {} of {} {}, first on {}; --format jsonl "
        "has the checks of each",
        doubtful_, seen_, items, first_doubt_));
  }
  if (!picture_) return;
  picture_->write(draw_svg(figures_));
  picture_->commit();
  if (drawable_ <= kMostFigures) return;
  listener_.warn(fmt::format("{} shows the first {} of {} sentences; `regard report` shows all",
                             settings_.attention_svg, kMostFigures, drawable_));
}

}  // namespace regard
