#pragma once

#include <string>
#include <vector>

#include "autoconfig/train_settings.h"

namespace regard {

// How the layers of `train`'s settings fit together. They are laid in this order: the user's flags
// and file, the preset, an earlier run or a model to fine-tune, and the choices from the data.

// Lays the preset under the user's settings, and lets --tokens, --layers and --cell stand for both
// sides.
void apply_preset(TrainSpec& spec);

// What a fine-tuned model takes over from `base`. Refuses a request to change its shape.
void inherit_from(const ModelFile& base, TrainSpec& spec);

// For two lists of settings that are to be compared: if the sides differ in depth or cell in
// either, both get each side's own flag in the place of the shared one.
void name_both_sides(Options& a, Options& b);

// The last step: fills in what follows from the rest, and refuses what cannot work.
void reconcile(TrainSpec& spec);

// For settings that were asked for and have no effect, or an unexpected one. Call it before
// reconcile(), which clears some of them.
std::vector<std::string> setting_warnings(const TrainSpec& spec);

}  // namespace regard
