// What libFuzzer calls.
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>

#include "fuzz/target.h"
#include "regard/error.h"

// Puts the seeds into the first folder on the command line, which is where libFuzzer starts from.
extern "C" int LLVMFuzzerInitialize(const int* count, char** const* words) {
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
  regard::fuzz::exercise({reinterpret_cast<const char*>(data), size});
  return 0;
} catch (const regard::InputError&) {
  return 0;
}
