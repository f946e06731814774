#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/messages.h"
#include "data/link_file.h"
#include "data/pair_source.h"
#include "tokenize/input.h"

namespace regard {

// Files of links: none, or one for each corpus, with a line for each that `align` would answer.
struct LinkFiles {
  std::vector<std::string> paths;
  LinkOrigin origin = LinkOrigin::automatic;
};

// Pairs as their files have them. Training goes over the text several times, and a pipe can be
// read only once, so it is kept.
class TextCorpus {
 public:
  // A table's titles, headers and blank rows are counted in the notes and left out.
  static TextCorpus read(const std::vector<PairSource>& corpora, const TableOptions& options = {},
                         const LinkFiles& links = {});

  explicit TextCorpus(std::string name, bool has_tags = false)
      : name_(std::move(name)), has_tags_(has_tags) {}
  TextCorpus() = default;

  void push_back(std::string_view source, std::string_view target);
  // The pairs that are pushed from here on have this label.
  void begin_part(CorpusLabel label);
  void append(const TextCorpus& more);
  // Those with these languages, and any with none.
  TextCorpus in(const LanguagePair& languages) const;
  // These pairs, in this order, under the same name and with no notes.
  TextCorpus select(std::span<const size_t> pairs) const;
  // Likewise, at most so many, evenly spaced.
  TextCorpus sample(size_t most) const;

  size_t size() const { return offsets_.size() / 2; }
  // As a line of a file would have it, with any tags; or a picture's name.
  std::string_view source(size_t i) const { return field(2 * i); }
  Input input(size_t i) const;
  // Says that the sources name these pictures, which must outlive it.
  void set_features(const FeatureMaps& features) { features_ = &features; }
  std::string_view target(size_t i) const { return field(2 * i + 1); }
  // Parts are runs of pairs with one label.
  size_t part_of(size_t i) const;
  const CorpusLabel& label(size_t i) const { return parts_[part_of(i)].label; }
  bool has_links() const { return !links_.empty(); }
  const Links& links(size_t i) const { return links_[i]; }

  // For messages: the files that it was read from.
  const std::string& name() const { return name_; }
  // Whether each source ends in a tab and its feature tags.
  bool has_tags() const { return has_tags_; }
  // Whether pairs with one source give alternative answers: so they do, except in aligned files.
  bool has_alternatives() const { return has_alternatives_; }
  // As PairReader's. Each row then has one right answer, its own.
  bool is_running_text() const { return is_running_text_; }
  // Those of its first table that has any.
  const ColumnNames& column_names() const { return column_names_; }
  // Those that its first catalogue names, if it has one.
  const ColumnNames& languages() const { return languages_; }
  // For the user: how the files were read, and what was odd about them.
  const Messages& messages() const { return messages_; }

 private:
  struct Part {
    size_t first = 0;
    CorpusLabel label;
  };

  void push_pairs(const TextCorpus& from, std::span<const size_t> pairs);
  // `is_data` tells, for each line that the file should have, whether its pair was kept.
  void add_links(LinkFile file, const std::vector<bool>& is_data, const std::string& corpus);
  std::string_view field(size_t i) const {
    return {text_.data() + offsets_[i], offsets_[i + 1] - offsets_[i]};
  }

  std::string name_ = "the corpus";
  bool has_tags_ = false;
  bool has_alternatives_ = true;
  bool is_running_text_ = false;
  const FeatureMaps* features_ = nullptr;
  ColumnNames column_names_, languages_;
  Messages messages_;
  std::string text_;  // source, target, source, target, ...
  std::vector<size_t> offsets_{0};
  std::vector<Links> links_;
  std::vector<Part> parts_{1};
};

// A table that reads back with no flags to the same pairs, less any that are blank on both sides.
// It is TSV, with a header if there are features; text that TSV cannot hold makes it JSON Lines.
std::string pairs_as_table(const TextCorpus& pairs, const std::string& path);
// Writes that, whole or not at all. A name that ends in .gz gets it gzipped.
void write_pairs(const std::string& path, const TextCorpus& pairs);

}  // namespace regard
