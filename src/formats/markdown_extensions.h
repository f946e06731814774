#pragma once

#include <string>
#include <string_view>
#include <vector>

// What real Markdown has, and md4c would misread.
namespace regard {

size_t size_of_front_matter(std::string_view text);

// A line that opens a box, a tab or a script, or GitHub's [!NOTE].
bool is_directive(std::string_view line);

class MarkdownExtensions {
 public:
  explicit MarkdownExtensions(std::string_view text);

  // The text for md4c, byte for byte as long. In it, a dollar sign is one only around mathematics,
  // a footnote defines no link, and what is indented under a footnote or a box is no code.
  std::string_view shadow() const { return shadow_; }
  // As GitHub has tables. md4c misses those with short rules, or with no blank line above.
  bool is_in_table(const char* place) const;

 private:
  char& shadow_of(const char& byte) { return shadow_[&byte - text_.data()]; }
  void hide_currency(std::string_view line);

  std::string_view text_;
  std::string shadow_;
  std::vector<std::string_view> tables_;
};

}  // namespace regard
