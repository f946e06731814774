#include <fmt/format.h>

#include <algorithm>
#include <new>

#include "command_line.h"
#include "console.h"
#include "help.h"
#include "os/signals.h"
#include "regard/regard.h"

namespace regard::cli {
namespace {

enum Status { kSuccess = 0, kFailure = 1, kWrongCall = 2 };

constexpr int kMostHelpWidth = 100;

bool is_help_flag(const std::string& word) {
  return word == "--help" || word == "--help-all" || word == "-h";
}

Status run(std::span<const std::string> arguments, Console& console) {
  const int width = std::min(width_of(os::Stream::output).value_or(kMostHelpWidth), kMostHelpWidth);
  if (arguments.empty()) {
    std::string help = program_help(width);
    help.pop_back();  // a note ends its own line
    console.note(help);
    return kWrongCall;
  }
  const std::string& first = arguments.front();
  const std::span<const std::string> rest = arguments.subspan(1);
  const bool all = std::ranges::count(arguments, "--help-all") > 0;
  if (first == "--version") {
    console.write(fmt::format("regard {}\n", version()));
  } else if (first == "help" || is_help_flag(first)) {
    console.write(rest.empty() ? program_help(width)
                               : command_help(find_command(rest[0]), all, width));
  } else if (std::ranges::any_of(rest, is_help_flag)) {
    console.write(command_help(find_command(first), all, width));
  } else {
    const Command& command = find_command(first);
    command.run(parse_flags(command, rest), console);
  }
  return kSuccess;
}

}  // namespace
}  // namespace regard::cli

int main(int argc, char** argv) {
  using namespace regard::cli;
  regard::os::prepare_standard_streams();
  Console console;
  const bool trains = argc > 1 && std::string_view(argv[1]) == "train";
  const auto report = [&](const std::exception& error, std::string_view message) {
    if (!trains || regard::should_report_training_error(error)) console.report_error(message);
  };
  try {
    return run(std::vector<std::string>(argv + 1, argv + argc), console);
  } catch (const ClosedPipe&) {
    regard::os::die_of_closed_pipe();
  } catch (const regard::InputError& error) {
    report(error, error.what());
    return kWrongCall;
  } catch (const std::bad_alloc& error) {
    report(error,
           "out of memory; lower --batch-size, and --max-length or --hidden-size in training or "
           "--beam-size in translation");
  } catch (const std::exception& error) {
    report(error, error.what());
  }
  return kFailure;
}
