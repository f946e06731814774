#include "metrics/advice.h"

#include <unicode/uchar.h>

#include <algorithm>

#include "base/ascii.h"
#include "metrics/python_text.h"

namespace regard {

bool looks_tokenized(std::span<const std::string> lines) {
  constexpr size_t kTellingCount = 100;
  constexpr size_t kFewestToJudge = 10;
  const size_t count = std::ranges::count_if(lines, [](const std::string& line) {
    return python::rstrip(python::decode(line)).ends_with(U" .");
  });
  return count >= kTellingCount || (count >= kFewestToJudge && 2 * count > lines.size());
}

bool are_single_words(const References& references) {
  return std::ranges::none_of(references, [](const std::vector<std::string>& alternatives) {
    return alternatives.front().find(' ') != std::string::npos;
  });
}

bool is_chinese(std::string_view language) {
  const std::string code = ascii_lower(language.substr(0, language.find_first_of("-_")));
  return code == "zh" || code == "zho" || code == "cmn";
}

bool looks_like_unspaced_chinese(const References& references) {
  // Chinese words average under two characters, and its sentences far more.
  constexpr size_t kLongestMeanWord = 3;
  size_t letters = 0;
  size_t ideographs = 0;
  size_t words = 0;
  for (const std::vector<std::string>& alternatives : references) {
    const std::u32string text = python::decode(alternatives.front());
    words += python::split(text).size();
    for (const char32_t c : text) {
      if (!u_isalpha(c)) continue;
      ++letters;
      if (u_hasBinaryProperty(c, UCHAR_IDEOGRAPHIC)) ++ideographs;
    }
  }
  return 2 * ideographs > letters && ideographs > kLongestMeanWord * words;
}

std::string usual_metrics(std::string_view validated) {
  return validated == "accuracy"        ? "accuracy,edit-distance"
         : validated.ends_with("error") ? "word-error,phone-error"
                                        : "bleu,chrf";
}

}  // namespace regard
