#include "data/text_corpus.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/fail.h"
#include "model_file/model_file.h"
#include "tables/pairs.h"

namespace regard {

TableOptions table_options_for(const ModelFile& model, TableOptions options) {
  if (options.source_language.empty()) options.source_language = model.text.source_language;
  if (options.target_language.empty()) options.target_language = model.text.target_language;
  options.model_has_tags = model.tags != nullptr;
  return options;
}

TextCorpus TextCorpus::read(const std::vector<std::vector<std::string>>& corpora,
                            const TableOptions& options, const LinkFiles& links) {
  TextCorpus text;
  std::vector<std::string> names;
  for (size_t corpus = 0; corpus < corpora.size(); ++corpus) {
    const std::vector<std::string>& files = corpora[corpus];
    const size_t earlier = text.size();
    const auto reader = open_pairs(files, options, ReadMode::whole);
    std::vector<bool> is_data;
    for (TextPair pair; reader->next(pair);) {
      if (pair.kind == RowKind::data) text.push_back(pair.source, pair.target);
      if (pair.is_answered()) is_data.push_back(pair.kind == RowKind::data);
    }
    if (!links.paths.empty()) {
      text.add_links({links.paths[corpus], links.origin, options.text}, is_data, files[0]);
    }
    if (earlier == 0) {
      text.has_tags_ = reader->has_tags();
    } else if (text.size() > earlier && reader->has_tags() != text.has_tags_) {
      const std::string before = fmt::format("{}", fmt::join(names, ", "));
      refuse(
          "there are feature tags in {} but none in {}; give every table a column of them, or use "
          "--features-column none",
          text.has_tags_ ? before : files[0], text.has_tags_ ? files[0] : before);
    }
    if (files.size() > 1) text.has_alternatives_ = false;
    text.notes_.push_back(reader->note());
    for (const std::string& warning : reader->warnings()) text.warnings_.push_back(warning);
    for (const auto& file : files) names.push_back(file == "-" ? "standard input" : file);
  }
  if (!names.empty()) text.name_ = fmt::format("{}", fmt::join(names, ", "));
  return text;
}

// A table's blank rows may have lines of their own, or not.
void TextCorpus::add_links(LinkFile file, const std::vector<bool>& is_data,
                           const std::string& corpus) {
  const bool has_blanks = file.pairs().size() >= is_data.size();
  file.fit_to(has_blanks ? is_data.size() : size() - links_.size(), corpus);
  for (size_t i = 0; i < file.pairs().size(); ++i) {
    if (!has_blanks || is_data[i]) links_.push_back(file.pairs()[i].all);
  }
  if (!file.note().empty()) warnings_.push_back(file.note());
}

TextCorpus TextCorpus::select(std::span<const size_t> pairs) const {
  TextCorpus chosen;
  chosen.name_ = name_;
  chosen.has_tags_ = has_tags_;
  for (const size_t i : pairs) {
    chosen.push_back(source(i), target(i));
    if (has_links()) chosen.links_.push_back(links_[i]);
  }
  return chosen;
}

void TextCorpus::push_back(std::string_view source, std::string_view target) {
  for (const std::string_view side : {source, target}) {
    text_ += side;
    offsets_.push_back(text_.size());
  }
}

}  // namespace regard
