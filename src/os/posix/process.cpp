#include "os/process.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <exception>
#include <system_error>

#include "os/files.h"
#include "regard/error.h"

#ifdef __linux__
#include <sys/auxv.h>
#endif

namespace regard::os {
namespace {

[[noreturn]] void fail_to_fork() {
  throw Error("cannot start a process: " + std::generic_category().message(errno) +
              "; raise the limits that ulimit -a shows");
}

[[noreturn]] void answer_and_exit(const std::function<std::string()>& job, int answer) noexcept {
  std::set_terminate([] { _exit(EXIT_FAILURE); });
  // If the parent is killed, its locks must not live on here.
  const long files = std::clamp(sysconf(_SC_OPEN_MAX), 256L, 65536L);
  for (int file = 0; file < files; ++file) {
    if (file != answer) close(file);
  }
  const std::string bytes = job();
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t count = write(answer, rest.data(), rest.size());
    if (count < 0 && errno != EINTR) _exit(EXIT_FAILURE);
    if (count > 0) rest.remove_prefix(count);
  }
  _exit(EXIT_SUCCESS);
}

}  // namespace

int process_id() { return getpid(); }

bool call_before_forks(void (*prepare)()) { return pthread_atfork(prepare, nullptr, nullptr) == 0; }

std::filesystem::path own_folder() {
  // The loader knows a library's path, but of a program only the name that it was started by.
  Dl_info own{}, program{};
  dladdr(reinterpret_cast<void*>(&own_folder), &own);
  const char* path = own.dli_fname;
#ifdef __linux__
  dladdr(reinterpret_cast<void*>(getauxval(AT_ENTRY)), &program);  // NOLINT(*-int-to-ptr)
#endif
  if (own.dli_fbase == program.dli_fbase) path = "/proc/self/exe";
  std::error_code unknown;
  return std::filesystem::canonical(path, unknown).parent_path();
}

ModuleEntry load_module(const char* name, const char* function, bool shares_symbols) {
  void* module = dlopen(name, RTLD_NOW | (shares_symbols ? RTLD_GLOBAL : RTLD_LOCAL));
  void* entry = module != nullptr ? dlsym(module, function) : nullptr;
  return {entry, entry != nullptr ? "" : dlerror()};
}

bool has_memory_limit() {
  return std::ranges::any_of(std::array{RLIMIT_AS, RLIMIT_DATA}, [](auto resource) {
    rlimit limit{};
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
  });
}

std::optional<std::string> run_in_child_process(const std::function<std::string()>& job) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) fail_to_fork();
  const auto [reading, writing] = ends;
  const File answers = File::inherited(reading);
  close(reading);
  const pid_t child = answers ? fork() : -1;
  if (child == 0) answer_and_exit(job, writing);
  close(writing);
  if (child < 0) fail_to_fork();

  std::string answer;
  std::array<char, 1 << 14> chunk;
  while (const ptrdiff_t count = answers.read(chunk)) {
    if (count < 0) return std::nullopt;
    answer.append(chunk.data(), count);
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (status != 0 || answer.empty()) return std::nullopt;
  return answer;
}

}  // namespace regard::os
