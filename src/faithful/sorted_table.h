#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace regard {

// Lines of a key, a tab and a value, in the order of their keys. It is searched as it is stored, so
// a large one costs next to nothing to load.
class SortedTable {
 public:
  struct Row {
    std::string_view key, value;
  };

  SortedTable() = default;
  explicit SortedTable(std::string text) : text_(std::move(text)) {
    for (size_t end = 0; (end = text_.find('\n', end)) != text_.npos;) starts_.push_back(++end);
  }

  const std::string& text() const { return text_; }
  size_t size() const { return starts_.size() - 1; }

  Row operator[](size_t i) const {
    const std::string_view line(text_.data() + starts_[i], starts_[i + 1] - starts_[i] - 1);
    const size_t tab = std::min(line.find('\t'), line.size());
    return {line.substr(0, tab), line.substr(std::min(tab + 1, line.size()))};
  }

  // The first row whose key is not less, or size().
  size_t lower_bound(std::string_view key) const {
    const auto is_less = [&](const size_t& start) {
      return (*this)[&start - starts_.data()].key < key;
    };
    return std::partition_point(starts_.begin(), starts_.end() - 1, is_less) - starts_.begin();
  }

 private:
  std::string text_;
  std::vector<size_t> starts_{0};
};

}  // namespace regard
