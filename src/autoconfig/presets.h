#pragma once

#include "settings/setting_list.h"

namespace regard {

enum class Preset { none, reference, luong, bahdanau, encdec, show_attend_tell };

void declare_preset(SettingList& list, Preset& preset);

Options preset_options(Preset preset);

}  // namespace regard
