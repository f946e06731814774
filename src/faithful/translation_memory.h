#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "faithful/sorted_table.h"

namespace regard {

// Known sources with their answers. Spaces, quotation marks and invisible characters do not tell
// two sources apart, and nor does the order of their feature tags.
class TranslationMemory {
 public:
  class Builder {
   public:
    Builder() = default;
    // The answers of `earlier` hold for the sources that get none here.
    explicit Builder(const TranslationMemory& earlier) : earlier_(&earlier) {}

    // `tags` are parted by white space.
    void add(std::string_view source, std::string_view tags, std::string_view target);
    TranslationMemory build();

   private:
    const TranslationMemory* earlier_ = nullptr;
    std::vector<std::pair<std::string, std::string>> pairs_;
  };

  TranslationMemory() = default;
  // From what text() gave. Refuses bytes that are not UTF-8.
  explicit TranslationMemory(std::string text);

  const std::string& text() const { return table_.text(); }
  size_t size() const { return table_.size(); }

  // The commonest first, and then the earliest.
  std::vector<std::string_view> find(std::string_view source, std::string_view tags) const;

 private:
  SortedTable table_;
};

}  // namespace regard
