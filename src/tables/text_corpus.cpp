#include "tables/text_corpus.h"

#include <fmt/format.h>

#include "tables/pairs.h"

namespace regard {

TextCorpus TextCorpus::read(const std::vector<std::vector<std::string>>& corpora,
                            const TableOptions& options) {
  TextCorpus text;
  std::vector<std::string> names;
  for (const auto& files : corpora) {
    PairReader reader(files, options.text);
    for (TextPair pair; reader.next(pair);) text.push_back(pair.source, pair.target);
    for (const auto& file : files) names.push_back(file == "-" ? "standard input" : file);
  }
  if (!names.empty()) text.name_ = fmt::format("{}", fmt::join(names, ", "));
  return text;
}

void TextCorpus::push_back(std::string_view source, std::string_view target) {
  for (const std::string_view side : {source, target}) {
    text_ += side;
    offsets_.push_back(text_.size());
  }
}

}  // namespace regard
