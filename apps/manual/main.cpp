// Writes the man page and the shells' completions into the current folder.

#include <fmt/os.h>

#include <cstdio>
#include <exception>

#include "manual.h"

int main() try {
  using namespace regard::manual;
  fmt::output_file("regard.1").print("{}", man_page());
  fmt::output_file("regard.bash").print("{}", bash_completion());
  fmt::output_file("_regard").print("{}", zsh_completion());
  fmt::output_file("regard.fish").print("{}", fish_completion());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
