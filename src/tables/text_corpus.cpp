#include "tables/text_corpus.h"

#include <fmt/format.h>

#include "base/fail.h"
#include "tables/pairs.h"

namespace regard {

TextCorpus TextCorpus::read(const std::vector<std::vector<std::string>>& corpora,
                            const TableOptions& options) {
  TextCorpus text;
  std::vector<std::string> names;
  for (const auto& files : corpora) {
    const size_t earlier = text.size();
    const auto reader = open_pairs(files, options, ReadMode::whole);
    for (TextPair pair; reader->next(pair);) {
      if (pair.kind == RowKind::data) text.push_back(pair.source, pair.target);
    }
    if (earlier == 0) {
      text.has_features_ = reader->has_features();
    } else if (text.size() > earlier && reader->has_features() != text.has_features_) {
      const std::string before = fmt::format("{}", fmt::join(names, ", "));
      refuse(
          "there are feature tags in {} but none in {}; give every table a column of them, or use "
          "--features-column none",
          text.has_features_ ? before : files[0], text.has_features_ ? files[0] : before);
    }
    if (files.size() > 1) text.has_alternatives_ = false;
    text.notes_.push_back(reader->note());
    for (const std::string& warning : reader->warnings()) text.warnings_.push_back(warning);
    for (const auto& file : files) names.push_back(file == "-" ? "standard input" : file);
  }
  if (!names.empty()) text.name_ = fmt::format("{}", fmt::join(names, ", "));
  return text;
}

TextCorpus TextCorpus::select(std::span<const size_t> pairs) const {
  TextCorpus chosen;
  chosen.name_ = name_;
  chosen.has_features_ = has_features_;
  for (const size_t i : pairs) chosen.push_back(source(i), target(i));
  return chosen;
}

void TextCorpus::push_back(std::string_view source, std::string_view target) {
  for (const std::string_view side : {source, target}) {
    text_ += side;
    offsets_.push_back(text_.size());
  }
}

}  // namespace regard
