#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "base/text_map.h"
#include "io/line_reader.h"

namespace regard {

// Each source word's most probable translation.
class Dictionary {
 public:
  // A line is a source word, its translation and optionally a probability and then a count, parted
  // by tabs or, if it has none, by spaces. Among a word's lines the most probable wins, and then
  // the first.
  static Dictionary read(const std::string& path, const ReadOptions& options = {});

  void offer(const std::string& source, const std::string& target, double probability,
             int64_t count = 0);

  // The word itself if it has no entry.
  const std::string& translate(const std::string& source) const;
  // As read() takes it, sorted.
  std::string text(bool with_counts) const;

 private:
  struct Entry {
    std::string target;
    double probability = 0;
    int64_t count = 0;
  };
  std::map<std::string, Entry> entries_;
};

// Makes a dictionary of links. An entry's probability is its share of its source word's links.
class LinkCounter {
 public:
  void add(std::string_view source, std::string_view target) {
    ++entry(entry(links_, source), target);
  }
  // For words of running text, which may have punctuation on them.
  void add_words(std::string_view source, std::string_view target);

  Dictionary dictionary() const;

 private:
  TextMap<TextMap<int64_t>> links_;
};

}  // namespace regard
