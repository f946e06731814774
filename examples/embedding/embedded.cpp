// embedded MODEL SOURCE...: one model, loaded from memory, serves the program's own threads.

#include <regard/model.h>

#include <fstream>
#include <future>
#include <iostream>
#include <sstream>

int main(int argc, char** argv) try {
  std::ostringstream file;  // these bytes could as well be part of the program
  file << std::ifstream(argc > 1 ? argv[1] : "my.regard", std::ios::binary).rdbuf();
  const auto model = regard::Model::from_bytes(file.str(), {{"threads", "1"}});

  std::vector<std::future<regard::Result>> results;
  for (int i = 2; i < argc; ++i) {
    results.push_back(std::async(std::launch::async, [&, i] { return model.translate(argv[i]); }));
  }
  for (auto& result : results) std::cout << result.get().hypotheses.front().text << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
