#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "formats/gettext/catalog.h"
#include "formats/readers.h"

namespace regard {
namespace {

// As gettext's tools write it, with a line of the file for each of the text's.
std::string po_statement(std::string_view keyword, std::string_view text,
                         std::string_view line_end) {
  const bool has_lines = text.find('\n') < text.size() - 1;
  std::string written = fmt::format("{} \"", keyword);
  if (has_lines) written += fmt::format("\"{}\"", line_end);
  for (size_t at = 0; at < text.size(); ++at) {
    constexpr std::string_view kEscaped = "\n\t\r\a\b\f\v\\\"", kLetters = "ntrabfv\\\"";
    const size_t escape = kEscaped.find(text[at]);
    if (escape != kEscaped.npos) {
      written += {'\\', kLetters[escape]};
    } else if (text[at] != '\0' && text[at] != '\x04') {
      written += text[at];
    }
    if (text[at] == '\n' && at + 1 < text.size()) written += fmt::format("\"{}\"", line_end);
  }
  return written + '"';
}

void fill_entry(Patchwork& file, const CatalogEntry& entry, const PluralForms& plurals) {
  struct Form {
    std::string_view source;
    int passage = -1;
  };
  const auto form_of = [&](const std::string& source) {
    const std::string_view kept = file.keep(source);
    return Form{kept, file.add(read_message(kept))};
  };
  const Form singular = form_of(entry.source),
             plural = entry.plural ? form_of(*entry.plural) : singular;
  std::vector<Form> forms(entry.plural && plurals.count() > 0 ? plurals.count()
                                                              : entry.targets.size());
  for (size_t i = 0; i < forms.size(); ++i)
    forms[i] = plurals.takes_singular(i, entry) ? singular : plural;

  const std::string_view line_end = file.line_end();
  file.replace(
      entry.raw_targets, [=, is_plural = entry.plural.has_value()](const Patchwork::Writer& out) {
        std::string written;
        for (size_t i = 0; const auto& [source, passage] : forms) {
          written += written.empty() ? "" : line_end;
          written += po_statement(
              is_plural ? fmt::format("msgstr[{}]", i++) : "msgstr",
              passage < 0 ? std::string(source) : out.joined(out.pieces(passage)), line_end);
        }
        return written;
      });
  if (entry.is_fuzzy) return;
  const std::string flags = entry.flags.empty() ? fmt::format("#, fuzzy{}", line_end) : "#, fuzzy,";
  file.replace(entry.flags.substr(0, 2), flags);
}

}  // namespace

void read_po(Patchwork& file, const DocumentOptions& options) {
  PluralForms plurals;
  bool has_warned = false;
  read_po_entries(file, [&](const CatalogEntry& entry) {
    if (entry.is_header()) {
      plurals = PluralForms(entry.field("Plural-Forms"));
      check_target_language(file, entry.field("Language"), options);
    } else if (std::ranges::all_of(entry.targets, &std::string::empty) && !entry.source.empty() &&
               !entry.asks_for_credits()) {
      fill_entry(file, entry, plurals);
    } else if (entry.plural && std::ranges::any_of(entry.targets, &std::string::empty) &&
               !std::exchange(has_warned, true)) {
      file.warn(fmt::format(
          "{}, line {}: an entry that has only some of its plural forms is left as it is; finish "
          "it, or empty them all",
          options.name, file.line_reached()));
    }
  });
}

}  // namespace regard
