#pragma once

#include <map>
#include <string>

#include "io/line_reader.h"

namespace regard {

// Each source word's most probable translation.
class Dictionary {
 public:
  // A line is a source word, its translation and optionally a probability, parted by tabs or, if
  // it has none, by spaces. Among a word's lines the most probable wins, and then the first.
  static Dictionary read(const std::string& path, const ReadOptions& options = {});

  void offer(const std::string& source, const std::string& target, double probability);

  // The word itself if it has no entry.
  const std::string& translate(const std::string& source) const;
  // As read() takes it, sorted.
  std::string text() const;

 private:
  struct Entry {
    std::string target;
    double probability = 0;
  };
  std::map<std::string, Entry> entries_;
};

}  // namespace regard
