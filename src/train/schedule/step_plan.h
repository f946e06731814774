#pragma once

#include <string>
#include <utility>
#include <vector>

namespace regard {

// What a run that followed the clock decided, in terms of updates alone. "50:9000,800:8500" says
// that from update 50 on the run aimed to end at 9000, and from 800 on at 8500.
class StepPlan {
 public:
  // Refuses text of another form.
  explicit StepPlan(const std::string& text);

  // Replaces whatever was planned from `step` on.
  void aim(int step, int end);
  // The largest int if nothing is planned yet.
  int end_at(int step) const;
  std::string text() const;

 private:
  std::vector<std::pair<int, int>> aims_;
};

}  // namespace regard
