#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

namespace regard::os {

int process_id();

// False where there are none.
bool call_before_forks(void (*prepare)());

// The folder of the program or the library that holds this code.
std::filesystem::path own_folder();

struct ModuleEntry {
  void* function = nullptr;
  std::string failure;  // why there is none
};

// A module stays loaded for good. One that `shares_symbols` can have plug-ins of its own. On
// Windows, which has none, it refuses.
ModuleEntry load_module(const char* name, const char* function, bool shares_symbols = false);

// Whether `ulimit -v` or `ulimit -d` is in force, so that an allocation may fail.
bool has_memory_limit();

// For use under such a limit. Runs `job` in a forked copy of this process, which has none of its
// files open. Gives nothing if the job throws, on any thread, ends its process, or has an empty
// result.
std::optional<std::string> run_in_child_process(const std::function<std::string()>& job);

}  // namespace regard::os
