#pragma once

#include <functional>
#include <optional>
#include <string>

namespace regard {

// Whether `ulimit -v` or `ulimit -d` is in force, so that an allocation may fail.
bool has_memory_limit();

// Runs `job` in a forked copy of this process, which has none of its files open. Gives nothing if
// the job throws, on any thread, ends its process, or has an empty result.
std::optional<std::string> run_in_child_process(const std::function<std::string()>& job);

}  // namespace regard
