#include "formats/catalog_pairs.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/fail.h"
#include "base/text_parts.h"
#include "faithful/accelerators.h"
#include "formats/encodings.h"
#include "formats/gettext/catalog.h"
#include "formats/readers.h"
#include "formats/xml/segment_pieces.h"
#include "formats/xml/xliff.h"
#include "io/file_kinds.h"

namespace regard {
namespace {

// The segments that translating would make of it. Text that looks like a code stays so.
std::vector<std::string> message_segments(std::string_view text) {
  const Passage passage = read_message(text);
  std::vector<std::string> lines;
  for (size_t s = 0; s < passage.segments().size(); ++s) {
    std::string& line = lines.emplace_back();
    std::string_view rest = passage.segments()[s];
    for (const auto& [code, found] : find_codes(rest)) {
      line.append(rest.begin(), found.begin()).append(passage.piece_of(s, code).text);
      rest = {found.end(), rest.end()};
    }
    line += rest;
  }
  return lines;
}

// Where the source was a label, so is the target, however long it is or wherever its mark stands.
void drop_stray_accelerator(std::string& target, std::string_view raw_source,
                            std::string_view source) {
  for (const char mark : kAcceleratorMarks) {
    if (raw_source.find(mark) != raw_source.npos && source.find(mark) == source.npos &&
        std::ranges::count(target, mark) == 1)
      std::erase(target, mark);
  }
}

void add_pair(CatalogPairs& catalog, std::string_view source, std::string_view target,
              int64_t entry) {
  std::vector<std::string> sources = message_segments(source), targets = message_segments(target);
  if (sources.empty() || targets.empty()) return;
  if (sources.size() != targets.size()) {
    for (std::vector<std::string>* side : {&sources, &targets})
      *side = {fmt::format("{}", fmt::join(*side, " "))};
  }
  if (sources.size() == 1) drop_stray_accelerator(targets[0], source, sources[0]);
  for (size_t i = 0; i < sources.size(); ++i)
    catalog.pairs.push_back({std::move(sources[i]), std::move(targets[i]), entry});
}

// Gives each of an entry's sources the first form that answers it.
class GettextPairs {
 public:
  explicit GettextPairs(CatalogPairs& catalog) : catalog_(&catalog) {}

  void operator()(const CatalogEntry& entry) {
    if (entry.is_header()) {
      plurals_ = PluralForms(entry.field("Plural-Forms"));
      catalog_->target_language = entry.field("Language");
      catalog_->source_language = entry.field("X-Source-Language");
      return;
    }
    ++entries_;
    if (entry.asks_for_credits()) return;
    if (std::ranges::all_of(entry.targets, is_blank)) {
      ++catalog_->untranslated;
    } else if (entry.is_fuzzy) {
      ++catalog_->unreviewed;
    } else {
      std::array<bool, 2> is_given{};
      for (size_t form = 0; form < entry.targets.size(); ++form) {
        const bool is_singular = plurals_.takes_singular(form, entry);
        if (std::exchange(is_given.at(is_singular ? 0 : 1), true)) continue;
        add_pair(*catalog_, is_singular ? entry.source : entry.plural.value_or(""),
                 entry.targets[form], entries_);
      }
    }
  }

 private:
  CatalogPairs* catalog_;
  PluralForms plurals_;
  int64_t entries_ = 0;
};

CatalogPairs read_mo_pairs(std::string_view bytes, DocumentOptions options) {
  CatalogPairs catalog{"a compiled gettext catalogue"};
  GettextPairs add(catalog);
  std::vector<CatalogEntry> entries;
  try {
    read_mo_entries(bytes, [&](const CatalogEntry& entry) { entries.push_back(entry); });
  } catch (const InputError& error) {
    refuse("{}: {}", options.name, error.what());
  }
  options.format = DocumentFormat::po;
  const FileEncoding encoding(
      !entries.empty() && entries[0].is_header() ? entries[0].targets[0] : "", options);
  for (CatalogEntry& entry : entries) {
    entry.source = encoding.decode(entry.source);
    if (entry.plural) entry.plural = encoding.decode(*entry.plural);
    for (std::string& target : entry.targets)
      target = entry.is_header() ? target : encoding.decode(target);
    add(entry);
  }
  return catalog;
}

void read_xliff_pairs(Patchwork& file, CatalogPairs& catalog) {
  int64_t entries = 0;
  visit_xliff_units(file, XmlFile(file), [&](const XliffUnit& unit) {
    ++entries;
    if (unit.is_untranslated() || unit.needs_review()) {
      ++(unit.is_untranslated() ? catalog.untranslated : catalog.unreviewed);
      return;
    }
    if (!catalog.pairs.empty() && unit.target_language() != catalog.target_language)
      refuse("its files have different target languages; export each language by itself");
    catalog.source_language = unit.source_language();
    catalog.target_language = unit.target_language();
    PairCodes codes;
    const std::string source = to_valid_utf8(codes.line_of(unit.source));
    add_pair(catalog, source, to_valid_utf8(codes.line_of(unit.target)), entries);
  });
}

}  // namespace

bool is_named_like_catalog(std::string_view path) {
  const DocumentFormat format = document_format_of(path);
  return format == DocumentFormat::po || format == DocumentFormat::xliff ||
         is_listed(" .mo .gmo .sdlxliff ", extension_of(path));
}

CatalogPairs read_catalog_pairs(std::string_view bytes, const std::string& path,
                                const std::string& encoding) {
  const bool is_po = document_format_of(path) == DocumentFormat::po;
  const DocumentOptions options{is_po ? DocumentFormat::po : DocumentFormat::xliff, path, encoding};
  if (extension_of(path).ends_with("mo")) return read_mo_pairs(bytes, options);
  CatalogPairs catalog{is_po ? "a gettext catalogue" : "XLIFF"};
  Patchwork file(FileEncoding(bytes, options).decode(bytes));
  naming_the_line(path, file, [&] {
    if (is_po) return read_po_entries(file, GettextPairs(catalog));
    read_xliff_pairs(file, catalog);
  });
  return catalog;
}

}  // namespace regard
