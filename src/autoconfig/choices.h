#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "data/text_corpus.h"
#include "regard/options.h"

namespace regard {

// Some settings that were chosen for the user, and why.
struct Choice {
  Options settings;
  std::string reason;

  // "--a 1 --no-b: the reason"
  std::string describe() const;
};

struct AutoConfigInput {
  Options stated;  // by the user, a resumed run or a model to fine-tune
  bool fine_tuning = false;
  double speed = 0;  // of the machine, as in budget.h
  double scale = 1;  // the pairs that there are for each one given
};

// Settings for all that matters and is not stated. They depend on the arguments alone, never on a
// clock. `valid` may be null. docs/settings.md has the rules, and the measurements behind them.
std::vector<Choice> choose_settings(const TextCorpus& train, const TextCorpus* valid,
                                    const AutoConfigInput& given);

bool is_chosen_from_data(std::string_view setting);

}  // namespace regard
