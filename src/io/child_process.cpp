#include "io/child_process.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <exception>
#include <system_error>

#include "base/fail.h"
#include "io/descriptor.h"

namespace regard {
namespace {

[[noreturn]] void fail_to_fork() {
  fail("cannot start a process: {}; raise the limits that ulimit -a shows",
       std::generic_category().message(errno));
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

bool has_memory_limit() {
  return std::ranges::any_of(std::array{RLIMIT_AS, RLIMIT_DATA}, [](auto resource) {
    rlimit limit{};
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
  });
}

std::optional<std::string> run_in_child_process(const std::function<std::string()>& job) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) fail_to_fork();
  const Descriptor reading(ends[0]);
  Descriptor writing(ends[1]);
  const pid_t child = fork();
  if (child < 0) fail_to_fork();
  if (child == 0) answer_and_exit(job, writing.get());
  writing = Descriptor();

  std::string answer;
  std::array<char, 1 << 14> chunk;
  while (const ssize_t count = read(reading.get(), chunk.data(), chunk.size())) {
    if (count < 0 && errno != EINTR) return std::nullopt;
    if (count > 0) answer.append(chunk.data(), count);
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (status != 0 || answer.empty()) return std::nullopt;
  return answer;
}

}  // namespace regard
