#include "faithful/translation_memory.h"

#include <fmt/ranges.h>

#include "base/fail.h"
#include "base/text_map.h"
#include "base/text_parts.h"
#include "faithful/characters.h"

namespace regard {
namespace {

std::string key_of(std::string_view source, std::string_view tags) {
  std::vector<std::string_view> sorted = split_words(tags);
  std::ranges::sort(sorted);
  return fmt::format("{}{}{}", with_plain_marks(trimmed(without_invisibles(source))),
                     sorted.empty() ? "" : "\x1F", fmt::join(sorted, " "));
}

}  // namespace

void TranslationMemory::Builder::add(std::string_view source, std::string_view tags,
                                     std::string_view target) {
  if (is_blank(source) || is_blank(target)) return;
  pairs_.emplace_back(key_of(source, tags), on_one_line(std::string(target)));
}

TranslationMemory TranslationMemory::Builder::build() {
  const auto key = [](const auto& pair) -> std::string_view { return pair.first; };
  std::ranges::stable_sort(pairs_, {}, key);
  const auto own = std::ssize(pairs_);
  for (size_t row = 0; earlier_ != nullptr && row < earlier_->size(); ++row) {
    const auto [source, target] = earlier_->table_[row];
    if (!std::ranges::binary_search(pairs_.begin(), pairs_.begin() + own, source, {}, key))
      pairs_.emplace_back(source, target);
  }
  std::ranges::inplace_merge(pairs_, pairs_.begin() + own, {}, key);

  std::string text;
  for (auto first = pairs_.begin(), end = first; first != pairs_.end(); first = end) {
    TextMap<int> counts;
    std::vector<std::string_view> targets;
    for (; end != pairs_.end() && end->first == first->first; ++end) {
      if (counts[end->second]++ == 0) targets.push_back(end->second);
    }
    std::ranges::stable_sort(targets, std::greater(),
                             [&](std::string_view target) { return entry(counts, target); });
    for (const std::string_view target : targets)
      text += fmt::format("{}\t{}\n", first->first, target);
  }
  return TranslationMemory(std::move(text));
}

TranslationMemory::TranslationMemory(std::string text) : table_(std::move(text)) {
  if (!is_valid_utf8(table_.text())) refuse("the pairs that it remembers are damaged");
}

std::vector<std::string_view> TranslationMemory::find(std::string_view source,
                                                      std::string_view tags) const {
  std::vector<std::string_view> targets;
  if (size() == 0) return targets;
  const std::string key = key_of(source, tags);
  for (size_t row = table_.lower_bound(key); row < size() && table_[row].key == key; ++row)
    targets.push_back(table_[row].value);
  return targets;
}

}  // namespace regard
