#include "data/text_corpus.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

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
    text.begin_part(source.label);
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
  chosen.push_pairs(*this, pairs);
  return chosen;
}

void TextCorpus::push_pairs(const TextCorpus& from, std::span<const size_t> pairs) {
  for (size_t part = from.parts_.size(); const size_t i : pairs) {
    if (std::exchange(part, from.part_of(i)) != from.part_of(i)) begin_part(from.label(i));
    push_back(from.source(i), from.target(i));
    if (from.has_links()) links_.push_back(from.links_[i]);
  }
}

void TextCorpus::append(const TextCorpus& more) {
  std::vector<size_t> all(more.size());
  std::iota(all.begin(), all.end(), 0);
  push_pairs(more, all);
}

TextCorpus TextCorpus::in(const LanguagePair& languages) const {
  std::vector<size_t> pairs;
  for (size_t i = 0; i < size(); ++i) {
    if (label(i).languages.empty() || label(i).languages == languages) pairs.push_back(i);
  }
  TextCorpus chosen = select(pairs);
  chosen.has_alternatives_ = has_alternatives_;
  return chosen;
}

void TextCorpus::begin_part(CorpusLabel label) {
  if (parts_.back().first == size()) parts_.pop_back();
  parts_.push_back({size(), std::move(label)});
}

size_t TextCorpus::part_of(size_t i) const {
  return std::ranges::upper_bound(parts_, i, {}, &Part::first) - parts_.begin() - 1;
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
