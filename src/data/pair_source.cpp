#include "data/pair_source.h"

#include "base/fail.h"
#include "base/text_parts.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "model_file/model_file.h"
#include "tables/captions/caption_table.h"

namespace regard {
namespace {

class PairsInMemory final : public PairReader {
 public:
  PairsInMemory(std::string name, std::span<const TrainingPair> pairs, bool takes_tags)
      : name_(std::move(name)),
        pairs_(pairs),
        has_tags_(takes_tags && !pairs.empty() && pairs[0].tags) {}

  bool next(TextPair& pair) override {
    if (next_ == pairs_.size()) return false;
    const auto& [source, target, tags] = pairs_[next_++];
    pair = {as_cell(source, !has_tags_), as_cell(target, true)};
    if (is_blank(source) && is_blank(target) && is_blank(tags.value_or("")))
      pair = {.kind = RowKind::blank};
    if (has_tags_)
      pair.source = is_blank(source) ? "" : pair.source + '\t' + as_cell(tags.value_or(""), false);
    return true;
  }

  bool ready() override { return true; }
  std::string where() const override { return fmt::format("{}, index {}", name_, next_ - 1); }
  std::string why_empty() const override { return name_ + " is empty"; }
  bool has_tags() const override { return has_tags_; }
  std::string note() const override {
    return fmt::format("{}: {}{}", name_, counted(next_, "pair"), has_tags_ ? " with tags" : "");
  }

 private:
  std::string name_;
  std::span<const TrainingPair> pairs_;
  bool has_tags_;
  size_t next_ = 0;
};

}  // namespace

PairSource::PairSource(std::string name, std::span<const TrainingPair> pairs)
    : name_(std::move(name)), pairs_(pairs) {
  for (size_t i = 0; i < pairs.size(); ++i) {
    check_text(pairs[i].source, "source", i);
    check_text(pairs[i].target, "target", i);
    check_text(pairs[i].tags.value_or(""), "tags", i);
    if (pairs[i].tags.has_value() == pairs[0].tags.has_value()) continue;
    refuse("the pair at index {} has {}, unlike the first; give tags with every pair, or with none",
           i, pairs[i].tags ? "tags" : "no tags");
  }
}

std::unique_ptr<PairReader> PairSource::open(const TableOptions& options) const {
  if (pairs_.empty()) {
    TableOptions own = options;
    if (!label.languages.empty()) {
      own.source_language = label.languages.source;
      own.target_language = label.languages.target;
      own.earlier = {};  // another corpus's columns may be of other languages
    }
    return open_pairs(files_, own, ReadMode::whole);
  }
  return std::make_unique<PairsInMemory>(
      name_, pairs_, options.features_column != "none" && options.model_has_tags.value_or(true));
}

CaptionFile PairSource::read_captions(const TableOptions& options) const {
  if (pairs_.empty()) return read_named_captions(files_, options);
  CaptionFile read;
  for (const TrainingPair& pair : pairs_) {
    read.captions.push_back({picture_name_in(pair.source), as_cell(pair.target, false)});
  }
  return read;
}

TableOptions table_options_for(const ModelFile& model, TableOptions options) {
  if (options.source_language.empty()) options.source_language = model.text.source_language;
  if (options.target_language.empty()) options.target_language = model.text.target_language;
  options.model_has_tags = model.tags != nullptr;
  return options;
}

}  // namespace regard
