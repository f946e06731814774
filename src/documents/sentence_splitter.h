#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace regard {

// Unicode's sentence boundaries, less those after abbreviations and initials and inside addresses
// and speech. Closing marks and notes stay with the sentence that they follow.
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
  class Rules;
  std::unique_ptr<Rules> rules_;
};

}  // namespace regard
