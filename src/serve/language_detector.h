#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text_map.h"
#include "model_file/model_file.h"

namespace regard::serve {

struct DetectedLanguage {
  std::string code;
  double confidence = 0;  // from 0 to 100
};

// Tells the served languages apart, by the words that their models were trained on and how those
// are spelt.
class LanguageDetector {
 public:
  // A language that is empty is passed over.
  void learn(const ModelFile& model, const std::string& source, const std::string& target);

  // All its languages, the likeliest first. Text in another has a low confidence for each.
  std::vector<DetectedLanguage> detect(std::span<const std::string> texts) const;

 private:
  class Profile {
   public:
    void add(std::string_view text, bool is_rare);
    bool knows(std::string_view word) const { return words_.contains(word); }
    double log_probability(std::string_view word) const;

   private:
    double count(std::string_view letters) const;

    TextMap<double> words_, runs_;  // the runs are of up to three letters
    double word_weight_ = 0;
  };

  std::map<std::string, Profile> profiles_;
};

}  // namespace regard::serve
