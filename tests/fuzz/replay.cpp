// Runs a target on its seeds, and on the inputs that once broke it, which are named as arguments.
#include <exception>
#include <fstream>
#include <iostream>
#include <iterator>

#include "fuzz/target.h"
#include "regard/error.h"

int main(int argc, char** argv) try {
  using namespace regard::fuzz;
  for (int number = 0; const std::string& seed : seeds()) {
    std::cerr << "seed " << number++ << '\n';
    exercise(seed);
  }
  for (int i = 1; i < argc; ++i) {
    std::cerr << argv[i] << '\n';
    std::ifstream file(argv[i], std::ios::binary);
    expect(file.is_open(), "the file can be read");
    try {
      exercise(std::string(std::istreambuf_iterator<char>(file), {}));
    } catch (const regard::InputError& error) {
      std::cerr << "  refused: " << error.what() << '\n';
    }
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << "FAILED: " << error.what() << '\n';
  return 1;
}
