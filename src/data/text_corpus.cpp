#include "data/text_corpus.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include "base/fail.h"

namespace regard {

TextCorpus TextCorpus::read(const std::vector<PairSource>& corpora, const TableOptions& options,
                            const LinkFiles& links) {
  TextCorpus text;
  std::vector<std::string> names;
  std::string why_empty;
  TableOptions like_earlier = options;
  for (size_t corpus = 0; corpus < corpora.size(); ++corpus) {
    const PairSource& source = corpora[corpus];
    const size_t earlier = text.size();
    const auto reader = source.open(like_earlier);
    std::vector<bool> is_data;
    for (TextPair pair; reader->next(pair);) {
      if (pair.kind == RowKind::data) text.push_back(pair.source, pair.target);
      if (pair.is_answered()) is_data.push_back(pair.kind == RowKind::data);
    }
    like_earlier.follow(reader->column_names());
    if (text.languages_.empty()) text.languages_ = reader->languages();
    if (text.size() == 0) why_empty = reader->why_empty();
    if (!links.paths.empty()) {
      text.add_links({links.paths[corpus], links.origin, options.text}, is_data, source.name());
    }
    if (earlier == 0) {
      text.has_tags_ = reader->has_tags();
    } else if (text.size() > earlier && reader->has_tags() != text.has_tags_) {
      const std::string before = fmt::format("{}", fmt::join(names, ", "));
      refuse(
          "there are feature tags in {} but none in {}; give every table a column of them, or use "
          "--features-column none",
          text.has_tags_ ? before : source.name(), text.has_tags_ ? source.name() : before);
    }
    if (reader->is_running_text()) text.is_running_text_ = true;
    if (source.files().size() > 1 || text.is_running_text_) text.has_alternatives_ = false;
    text.messages_.add(std::array{reader->note()}, reader->warnings());
    if (source.files().empty()) names.push_back(source.name());
    for (const auto& file : source.files()) names.push_back(file == "-" ? "standard input" : file);
  }
  if (text.size() == 0 && !corpora.empty())
    refuse("{}, so there are no pairs; give one pair a row", why_empty);
  text.column_names_ = like_earlier.earlier;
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
  if (!file.note().empty()) messages_.warnings.push_back(file.note());
}

TextCorpus TextCorpus::select(std::span<const size_t> pairs) const {
  TextCorpus chosen;
  chosen.name_ = name_;
  chosen.features_ = features_;
  chosen.has_tags_ = has_tags_;
  chosen.is_running_text_ = is_running_text_;
  for (const size_t i : pairs) {
    chosen.push_back(source(i), target(i));
    if (has_links()) chosen.links_.push_back(links_[i]);
  }
  return chosen;
}

TextCorpus TextCorpus::sample(size_t most) const {
  std::vector<size_t> pairs(std::min(most, size()));
  for (size_t i = 0; i < pairs.size(); ++i) pairs[i] = i * size() / pairs.size();
  return select(pairs);
}

Input TextCorpus::input(size_t i) const {
  if (features_ == nullptr) return Input::of_line(source(i), has_tags_);
  const auto found = features_->find(source(i));
  return {.features = found != features_->end() ? &found->second : nullptr};
}

void TextCorpus::push_back(std::string_view source, std::string_view target) {
  for (const std::string_view side : {source, target}) {
    text_ += side;
    offsets_.push_back(text_.size());
  }
}

}  // namespace regard
