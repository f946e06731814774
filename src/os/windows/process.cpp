#include "os/process.h"

#include "os/windows/api.h"
#include "regard/error.h"

namespace regard::os {

int process_id() { return static_cast<int>(GetCurrentProcessId()); }

bool call_before_forks(void (* /*prepare*/)()) { return false; }

std::filesystem::path own_folder() {
  std::wstring path(UNICODE_STRING_MAX_CHARS, L'\0');
  path.resize(GetModuleFileNameW(nullptr, path.data(), UNICODE_STRING_MAX_CHARS));
  return std::filesystem::path(path).parent_path();
}

ModuleEntry load_module(const char* /*name*/, const char* /*function*/, bool /*shares_symbols*/) {
  throw InputError(
      "the program for Windows has no --device cuda, pictures or MPI; use the one for Linux, under "
      "WSL");
}

bool has_memory_limit() { return false; }

std::optional<std::string> run_in_child_process(const std::function<std::string()>& job) {
  return job();  // Windows cannot fork, and has no such limit
}

}  // namespace regard::os
