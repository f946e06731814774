#pragma once

#include <string>
#include <vector>

#include "autoconfig/budget.h"
#include "autoconfig/train_settings.h"
#include "data/text_corpus.h"

namespace regard {

// The rules that choose all that matters and is not stated. They depend on their arguments alone,
// never on a clock. docs/settings.md has the measurements behind them.

struct AutoConfigInput {
  const TextCorpus& train;
  const TextCorpus* valid = nullptr;
  Power power;
  double scale = 1;            // the pairs that there are for each one given
  double back_translated = 0;  // pairs that are yet to come
};

// Each returns lines for the user: "--a 1 --no-b: the reason".
std::vector<std::string> choose_text_settings(TrainSpec& spec, const AutoConfigInput& input);
std::vector<std::string> choose_caption_settings(TrainSpec& spec, const AutoConfigInput& input);

// What rules are written with: choose(field, value), once or more, and then because(reason).
class Rules {
 public:
  explicit Rules(TrainSpec& spec) : s(*spec), spec_(spec) {}

  // By the user, a preset, a resumed run or a model to fine-tune.
  bool stated(const auto& field) const { return spec_.origin(field) > Origin::data; }

  template <class T>
  Rules& choose(const T& field, const std::type_identity_t<T>& value) {
    if (stated(field)) return *this;
    spec_.set(field, value, Origin::data);
    chosen_.set(spec_[field].info.name, spec_[field].text());
    return *this;
  }

  void because(std::string_view reason);
  const std::vector<std::string>& lines() const { return lines_; }

  const TrainSettings& s;  // each rule sees the choices before it

 private:
  TrainSpec& spec_;
  Options chosen_;
  std::vector<std::string> lines_;
};

}  // namespace regard
