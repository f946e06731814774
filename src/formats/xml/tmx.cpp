#include "base/fail.h"
#include "base/languages.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "formats/readers.h"
#include "formats/tags.h"
#include "formats/tmx_writer.h"
#include "formats/xml/segment_pieces.h"
#include "regard/version.h"

namespace regard {
namespace {

// The creator is what translators' tools know a machine's by.
std::string machine_variant(std::string_view language, std::string_view content) {
  return fmt::format(
      R"(<tuv xml:lang="{}" creationid="MT!"><prop type="x-state">needs-review</prop><seg>{}</seg></tuv>)",
      escape_attribute(language), content);
}

// The one whose language fits best, if any does.
pugi::xml_node variant_in(pugi::xml_node unit, const std::string& language) {
  pugi::xml_node best;
  LanguageFit best_fit = LanguageFit::other_script;
  for (const pugi::xml_node variant : unit.children("tuv")) {
    const LanguageFit fit = language_fit(
        variant.attribute("xml:lang").as_string(variant.attribute("lang").value()), language);
    if (fit > best_fit) std::tie(best, best_fit) = std::pair(variant, fit);
  }
  return best;
}

std::string with_tmx_codes(std::string_view segment) {
  std::string written;
  std::string_view rest = segment;
  for (const auto& [code, found] : find_codes(segment)) {
    written += escape_text({rest.begin(), found.begin()});
    written += code.kind == InlineCode::Kind::opening
                   ? fmt::format(R"(<bpt i="{0}" x="{0}"/>)", code.number)
               : code.kind == InlineCode::Kind::closing
                   ? fmt::format(R"(<ept i="{}"/>)", code.number)
               : code.kind == InlineCode::Kind::word ? fmt::format(R"(<ph x="{}"/>)", code.number)
                                                     : "";
    rest = {found.end(), rest.end()};
  }
  return written + escape_text(rest);
}

}  // namespace

bool is_machine_draft(pugi::xml_node variant) {
  return std::string_view(
             variant.find_child_by_attribute("prop", "type", "x-state").text().get()) ==
             "needs-review" &&
         !variant.attribute("changeid");
}

void read_tmx(Patchwork& file, const DocumentOptions& options) {
  const XmlFile xml(file);
  const pugi::xml_node root = xml.root();
  file.reach(xml.opening_tag(root));
  if (local_name(root) != "tmx")
    refuse("the XML's root is {} and not tmx; export it as TMX", excerpt(root.name()));
  if (options.target_language.empty())
    refuse(
        "TMX names each text's language, and the model does not know the one that it writes; add "
        "--target-language");
  const char* usual = root.child("header").attribute("srclang").value();
  bool has_sources = false;
  for (const pugi::xml_node unit : root.child("body").children("tu")) {
    file.reach(xml.opening_tag(unit));
    const pugi::xml_node source = variant_in(unit, options.source_language.empty()
                                                       ? unit.attribute("srclang").as_string(usual)
                                                       : options.source_language);
    const pugi::xml_node target = variant_in(unit, options.target_language);
    has_sources = has_sources || source;
    if (!source || !is_blank(PairCodes().line_of(target.child("seg")))) continue;
    const int passage =
        file.add(Passage(segment_pieces(source.child("seg"), &xml), Passage::Use::message));
    if (passage < 0) continue;
    const std::string_view last = xml.outer(source), margin = target ? "" : xml.indentation(source);
    const std::string language =
        target.attribute("xml:lang").as_string(with_hyphens(options.target_language).c_str());
    file.replace(target ? xml.outer(target) : last.substr(last.size()),
                 [=](const Patchwork::Writer& out) {
                   return std::string(margin) +
                          machine_variant(language, out.joined(out.pieces(passage), escape_text));
                 });
  }
  if (!has_sources && root.child("body").child("tu"))
    file.warn(
        fmt::format("no unit of {} has the source's language, so nothing was translated; name it "
                    "with --source-language",
                    options.name));
}

TmxWriter::TmxWriter(const std::string& source_language, const std::string& target_language)
    : source_(with_hyphens(source_language)), target_(with_hyphens(target_language)) {
  if (source_.empty() || target_.empty())
    refuse(
        "TMX names each text's language, and the model does not know both; add --source-language "
        "and --target-language");
}

std::string TmxWriter::beginning() const {
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<tmx version="1.4">
  <header creationtool="Regard" creationtoolversion="{}" segtype="sentence" o-tmf="Regard" adminlang="en" srclang="{}" datatype="plaintext"/>
  <body>
)",
                     version(), escape_attribute(source_));
}

std::string TmxWriter::unit(std::string_view source, std::string_view target,
                            bool has_codes) const {
  if (is_blank(source) || is_blank(target)) return "";
  const auto write = has_codes ? with_tmx_codes : escape_text;
  return fmt::format(
      "    <tu creationid=\"MT!\">\n      <tuv xml:lang=\"{}\"><seg>{}</seg></tuv>\n      {}\n    "
      "</tu>\n",
      escape_attribute(source_), write(source), machine_variant(target_, write(target)));
}

}  // namespace regard
