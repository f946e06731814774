#include "os/signals.h"

#include <atomic>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <ctime>

namespace regard::os {
namespace {

constexpr int64_t kNever = -1;
// timeout(1) signals a process and then its group. That is one request, not two.
constexpr int64_t kEchoMilliseconds = 50;

std::atomic<int64_t> first_signal_time = kNever;
static_assert(std::atomic<int64_t>::is_always_lock_free, "a signal handler cannot take a lock");

void take_default_action(int signal) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

#ifdef __x86_64__
[[gnu::force_align_arg_pointer]]  // qemu 7 calls a handler with a misaligned stack
#endif
void on_stop_signal(int signal) {
  timespec clock{};
  clock_gettime(CLOCK_MONOTONIC, &clock);
  const int64_t now = int64_t{clock.tv_sec} * 1000 + clock.tv_nsec / 1'000'000;
  int64_t first = kNever;
  const bool repeated = !first_signal_time.compare_exchange_strong(first, now);
  // A closing terminal and its shell may each send a hang-up.
  if (repeated && now - first > kEchoMilliseconds && signal != SIGHUP) {
    take_default_action(signal);
  }
}

bool catch_stop_signals() {
  struct sigaction action {};
  action.sa_handler = on_stop_signal;
  action.sa_flags = SA_RESTART;
  // Under nohup, a hang-up stays ignored.
  struct sigaction hang_up {};
  if (sigaction(SIGHUP, nullptr, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN) {
    sigaction(SIGHUP, &action, nullptr);
  }
  return sigaction(SIGINT, &action, nullptr) == 0 && sigaction(SIGTERM, &action, nullptr) == 0;
}

}  // namespace

bool stop_signalled() {
  static const bool catching = catch_stop_signals();
  return catching && first_signal_time != kNever;
}

void die_of_closed_pipe() {
  take_default_action(SIGPIPE);
  std::_Exit(EXIT_FAILURE);  // the signal was blocked
}

}  // namespace regard::os
