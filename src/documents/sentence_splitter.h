#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace regard {

// Such as "Dr.", which a name or a number follows.
bool is_common_abbreviation(std::string_view word);

// Unicode's sentence boundaries, less those after common abbreviations and initials.
class SentenceSplitter {
 public:
  // `language` is a code such as "de", or empty.
  explicit SentenceSplitter(const std::string& language);
  ~SentenceSplitter();

  // Views into `text`, which is valid UTF-8, without the white space around them.
  std::vector<std::string_view> split(std::string_view text);

  // Whether a sentence would end here, if a capital followed.
  bool ends_sentence(std::string_view text);

 private:
  struct Icu;
  std::unique_ptr<Icu> icu_;
};

}  // namespace regard
