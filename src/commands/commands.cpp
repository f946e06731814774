#include "commands/commands.h"
#include <array>
#include "base/fail.h"

namespace regard {

std::span<const Command> commands() {
  static const std::array kCommands{kTrainCommand,         kTranslateCommand, kScoreCommand,
                                    kAlignCommand,         kReportCommand,    kCaptionCommand,
                                    kServeCommand,         kFeaturesCommand,  kEvaluateCommand,
                                    kCrossValidateCommand, kCleanCommand,     kDictionaryCommand,
                                    kAverageCommand,       kQuantizeCommand,  kDistillCommand,
                                    kExportCommand,        kInfoCommand};
  return kCommands;
}

const Command& find_command(std::string_view name) {
  std::vector<std::string> known;
  for (const Command& command : commands()) {
    if (command.name == name) return command;
    known.emplace_back(command.name);
  }
  known.insert(known.end(), {"--help", "--version"});
  const std::string nearest = nearest_name(name, known);
  if (!nearest.empty()) refuse("unknown command '{}'; did you mean '{}'?", name, nearest);
  if (name.starts_with('-')) {
    refuse("a command must come before {}; 'regard --help' lists the commands", name);
  }
  refuse("unknown command '{}'; 'regard --help' lists the commands", name);
}

}  // namespace regard
