#pragma once

#include <string>
#include <vector>

#include "align/links.h"
#include "io/line_reader.h"
#include "settings/setting_list.h"

namespace regard {

// What a file calls the first word of a sentence.
enum class LinkOrigin { automatic, zero, one };

void declare_link_origin(SettingList& list, LinkOrigin& origin, std::string_view files);

// A user's alignments: a line of Pharaoh links for each pair, or the NAACL format, in which a line
// is one link: "sentence source target [S|P]", all from 1.
class LinkFile {
 public:
  LinkFile(const std::string& path, LinkOrigin origin, const ReadOptions& options)
      : LinkFile(path, read_lines(path, options), origin) {}
  LinkFile(const std::string& path, const std::vector<std::string>& lines, LinkOrigin origin);

  const std::string& name() const { return name_; }
  // Counted from 0, whatever the file does.
  const std::vector<GradedLinks>& pairs() const { return pairs_; }
  bool is_numbered() const { return first_number_ > 0; }
  bool seems_to_count_from_one() const;
  // Empty, or what was assumed of the origin.
  const std::string& note() const { return note_; }

  // Pairs with no links may be missing at the ends, or be spare. Refuses any other difference from
  // the `count` pairs of `other`.
  void fit_to(size_t count, const std::string& other);

 private:
  void add_numbered(const std::vector<std::string_view>& fields, int64_t line);
  void settle_origin(LinkOrigin origin);

  std::string name_, note_;
  std::vector<GradedLinks> pairs_;
  size_t first_number_ = 0;  // of a sentence in the NAACL format; 0 for Pharaoh's
};

}  // namespace regard
