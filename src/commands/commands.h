#pragma once

#include <vector>

#include "regard/commands.h"

namespace regard {

// Each is defined in the file of its name: flags in, one call, text out.
extern const Command kTrainCommand, kTranslateCommand, kScoreCommand, kAlignCommand, kReportCommand,
    kCaptionCommand, kServeCommand, kFeaturesCommand, kEvaluateCommand, kDictionaryCommand,
    kAverageCommand, kQuantizeCommand, kInfoCommand, kCrossValidateCommand, kCleanCommand,
    kDistillCommand, kExportCommand;

}  // namespace regard
