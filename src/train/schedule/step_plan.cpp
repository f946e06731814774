#include "train/schedule/step_plan.h"

#include <limits>
#include <sstream>

#include "base/fail.h"

namespace regard {

StepPlan::StepPlan(const std::string& text) {
  std::istringstream entries(text);
  for (std::string entry; std::getline(entries, entry, ',');) {
    std::istringstream fields(entry);
    int step = 0;
    int end = 0;
    char colon = 0;
    if (!(fields >> step >> colon >> end) || !fields.eof() || colon != ':' || end < 1 ||
        step <= (aims_.empty() ? 1 : aims_.back().first)) {
      refuse("--step-plan must be as a run printed it, such as 50:9000,800:8500, not '{}'", text);
    }
    aims_.emplace_back(step, end);
  }
}

void StepPlan::aim(int step, int end) {
  std::erase_if(aims_, [&](const auto& later) { return later.first >= step; });
  if (end != end_at(step)) aims_.emplace_back(step, end);
}

int StepPlan::end_at(int step) const {
  int end = std::numeric_limits<int>::max();
  for (const auto& [from, aimed] : aims_) {
    if (from <= step) end = aimed;
  }
  return end;
}

std::string StepPlan::text() const {
  std::string text;
  for (const auto& [step, end] : aims_)
    text += fmt::format("{}{}:{}", text.empty() ? "" : ",", step, end);
  return text;
}

}  // namespace regard
