#pragma once

#include <fmt/format.h>

#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "regard/regard.h"
#include "support/scratch.h"

// Tiny models that are trained through the public interface, and the commands to compare with.
namespace regard {

// What a command prints.
inline std::string output_of(std::string_view command, const Options& options) {
  struct Collector final : Listener {
    void write(std::string_view text) override { all += text; }
    std::string all;
  } collector;
  find_command(command).run(options, collector);
  return collector.all;
}

// Words of a, b and c, which go to capitals. The tag REV turns them round.
class ToyModel {
 public:
  explicit ToyModel(const Options& changes = {}, bool tagged = false) {
    std::ofstream table(pairs, std::ios::binary);
    for (int n = 3; n < 81; ++n) {
      std::string word, capitals;
      for (int rest = n; rest > 0; rest /= 3) {
        word += static_cast<char>('a' + rest % 3);
        capitals += static_cast<char>('A' + rest % 3);
      }
      const bool turned = tagged && n % 2 == 0;
      if (turned) capitals = {capitals.rbegin(), capitals.rend()};
      const std::string tag = !tagged ? "" : turned ? "\tREV" : "\tFWD";
      table << word << '\t' << capitals << tag << '\n';
      examples.push_back({word + tag, capitals});
      sources.push_back(word + tag);
    }
    table.close();
    Options options = settings().set("train", pairs).set("model", path).set("header", "no");
    if (tagged) options.set("features-column", "3");
    output_of("train", options.override_with(changes));
  }

  static Options settings() {
    return {{"tokens", "char"},      {"hold-out", "0"},        {"hidden-size", "16"},
            {"embedding-size", "8"}, {"max-steps", "20"},      {"batch-size", "16"},
            {"threads", "1"},        {"learning-rate", "0.02"}};
  }

  std::string bytes() const {
    std::ostringstream file;
    file << std::ifstream(path, std::ios::binary).rdbuf();
    return file.str();
  }

  // What `translate --format jsonl` prints for `lines`.
  std::string translated(const std::vector<std::string>& lines, Options options) const {
    const std::string input = folder_.path("input");
    std::ofstream file(input, std::ios::binary);
    for (const std::string& line : lines) file << line << '\n';
    file.close();
    options.add("model", {path}).set("input", input).set("format", "jsonl");
    return output_of("translate", options);
  }

 private:
  testing::Scratch folder_;

 public:
  const std::string pairs = folder_.path("pairs.tsv");
  const std::string path = folder_.path("toy.regard");
  std::vector<SourceAndTarget> examples;
  std::vector<std::string> sources;
};

template <class Answer>
std::string as_jsonl(const std::vector<Answer>& answers) {
  std::string lines;
  for (const Answer& answer : answers) lines += to_json(answer) + '\n';
  return lines;
}

}  // namespace regard
