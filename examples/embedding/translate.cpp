// translate_cpp MODEL < lines: the three best translations of each, with their attention, as JSON.

#include <regard/regard.h>

#include <iostream>

int main(int argc, char** argv) try {
  const auto model = regard::Model::load(argc > 1 ? argv[1] : "my.regard");

  std::vector<std::string> lines;
  for (std::string line; std::getline(std::cin, line);) lines.push_back(line);

  const regard::Options options{{"n-best", "3"}, {"attention-weights", "true"}};
  for (const regard::Result& result : model.translate(lines, options)) {
    for (const std::string& warning : result.warnings) std::cerr << warning << '\n';
    std::cout << regard::to_json(result) << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
