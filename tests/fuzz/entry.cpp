// What libFuzzer calls.
#include <sys/time.h>

#include <csignal>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "fuzz/target.h"
#include "regard/error.h"

namespace {

// libFuzzer's own limits go by the clock, so a busy machine would shorten a run and make sound
// inputs time out. These count the processor's time.
void stop_by_processor_time() {
  std::signal(SIGXCPU, [](int) { std::raise(SIGUSR1); });  // from `ulimit -t` to an orderly end
  std::signal(SIGPROF, [](int) { std::abort(); });
}

void allow_time_for_one_input() {
  constexpr itimerval kPatience{.it_value = {.tv_sec = 25}};
  setitimer(ITIMER_PROF, &kPatience, nullptr);
}

}  // namespace

// Puts the seeds into the first folder on the command line, which is where libFuzzer starts from.
extern "C" int LLVMFuzzerInitialize(const int* count, char** const* words) {
  stop_by_processor_time();
  for (int i = 1; i < *count; ++i) {
    const std::filesystem::path corpus = (*words)[i];
    if (!std::filesystem::is_directory(corpus)) continue;
    for (int number = 0; const std::string& seed : regard::fuzz::seeds()) {
      std::ofstream(corpus / ("seed-" + std::to_string(number++)), std::ios::binary) << seed;
    }
    break;
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) try {
  allow_time_for_one_input();
  regard::fuzz::exercise({reinterpret_cast<const char*>(data), size});
  return 0;
} catch (const regard::InputError&) {
  return 0;
}
