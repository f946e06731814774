#pragma once

#include <exception>
#include <span>
#include <string_view>
#include <vector>

#include "regard/error.h"
#include "regard/listener.h"
#include "regard/options.h"

namespace regard {

// One of the jobs that the program offers, such as "train" or "translate".
struct Command {
  std::string_view name;
  std::string_view summary;
  std::string_view example;  // one call, or a line for each of several
  std::vector<OptionInfo> (*options)();
  // Throws InputError for a wrong call or bad input, and Error for any other failure.
  void (*run)(const Options& options, Listener& listener);
  // The option, if any, that takes the words which follow no flag.
  std::string_view operands;
};

REGARD_API std::span<const Command> commands();

// Throws InputError if there is none of that name.
REGARD_API const Command& find_command(std::string_view name);

// Under mpirun, an error of training on one rank is thrown on all. This is true on the one that
// should print it, and in any process on its own. Call it too for an error that keeps a rank from
// training, so that the others learn of it.
REGARD_API bool should_report_training_error(const std::exception& error);

}  // namespace regard
