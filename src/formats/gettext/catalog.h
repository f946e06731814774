#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/patchwork.h"

// gettext's catalogues, as its manual describes them. Its own library is under the GPL.
namespace regard {

struct CatalogEntry {
  std::optional<std::string> context;
  std::string source;
  std::optional<std::string> plural;
  std::vector<std::string> targets;  // one for each plural form
  bool is_fuzzy = false;

  // Parts of a PO file.
  std::string_view flags;        // its line that starts with "#,", or else the empty place for one
  std::string_view raw_source;   // from "msgid" on
  std::string_view raw_targets;  // from the first "msgstr" to the last quote

  bool is_header() const { return source.empty() && !context; }
  // For the translators' names, and not for a translation.
  bool asks_for_credits() const;
  // Of a header: "de" for "Language".
  std::string field(std::string_view name) const;
};

using CatalogVisitor = std::function<void(const CatalogEntry&)>;

// Both refuse a damaged file. Obsolete entries are comments.
void read_po_entries(Patchwork& file, const CatalogVisitor& visit);
// Its texts are in the encoding that its header names.
void read_mo_entries(std::string_view bytes, const CatalogVisitor& visit);

// Which forms a language has, by a header's "nplurals=2; plural=n != 1;".
class PluralForms {
 public:
  // As in English, if the rule is missing or cannot be read.
  explicit PluralForms(std::string_view rule = "");

  // 0 if the rule does not say.
  size_t count() const { return count_; }
  // Whether this form answers an entry's singular. One that also serves 21 needs its number.
  bool takes_singular(size_t form, const CatalogEntry& entry) const;

 private:
  size_t count_ = 0, form_of_one_ = 0;
  bool serves_more_ = false;
};

}  // namespace regard
