#include "formats/xml/xliff.h"

#include <utility>

#include "base/fail.h"
#include "base/languages.h"
#include "base/text_parts.h"
#include "base/wording.h"
#include "formats/readers.h"
#include "formats/tags.h"

namespace regard {
namespace {

// XLIFF 2 leaves all finer states to each tool.
constexpr const char* kReviewSubState = "regard:needs-review";

std::string_view state_of(const XliffUnit& unit) {
  return (unit.is_version_2 ? unit.node : unit.target).attribute("state").value();
}

void visit_under(pugi::xml_node parent, XliffUnit unit, bool is_wanted,
                 const std::function<void(const XliffUnit&)>& visit) {
  const KeptTexts kept_texts = local_name(parent) == "unit" ? kept_texts_of(parent) : KeptTexts();
  unit.kept_texts = &kept_texts;
  for (const pugi::xml_node node : parent.children()) {
    const std::string_view name = local_name(node), translate = node.attribute("translate").value();
    const bool is_meant = translate.empty() ? is_wanted : translate != "no";
    if (name == "file" && !unit.is_version_2) unit.languages = node;
    if (is_listed(" file body group unit ", name)) visit_under(node, unit, is_meant, visit);
    if (!is_meant || name != (unit.is_version_2 ? "segment" : "trans-unit")) continue;
    const pugi::xml_node segmented = child_named(node, "seg-source");
    unit.node = node;
    unit.source = segmented ? segmented : child_named(node, "source");
    unit.target = child_named(node, "target");
    visit(unit);
  }
}

void fill_unit(Patchwork& file, const XmlFile& xml, const XliffUnit& unit) {
  const int passage =
      file.add(Passage(segment_pieces(unit.source, &xml, *unit.kept_texts), Passage::Use::message));
  if (passage < 0) return;
  const std::string_view source_name = unit.source.name();
  const std::string name =
      unit.target ? unit.target.name()
                  : fmt::format("{}target", source_name.substr(0, source_name.find(':') + 1));
  std::string tag =
      unit.target ? std::string(xml.opening_tag(unit.target)) : fmt::format("<{}>", name);
  if (tag.ends_with("/>")) tag.erase(tag.size() - 2, 1);
  if (const pugi::xml_attribute space = unit.source.attribute("xml:space"))
    tag = with_attribute(tag, space.name(), space.value());
  if (unit.is_version_2) {
    const std::string marked =
        with_attribute(with_attribute(xml.opening_tag(unit.node), "state", "translated"),
                       "subState", kReviewSubState);
    file.replace(xml.opening_tag(unit.node), marked);
  } else {
    tag = with_attribute(with_attribute(tag, "state", "needs-review-translation"),
                         "state-qualifier", "mt-suggestion");
    if (unit.node.attribute("approved"))
      file.replace(xml.opening_tag(unit.node),
                   with_attribute(xml.opening_tag(unit.node), "approved", "no"));
  }
  const std::string_view source = xml.outer(unit.source);
  if (!unit.target) tag.insert(0, xml.indentation(unit.source));
  file.replace(unit.target ? xml.outer(unit.target) : source.substr(source.size()),
               [=](const Patchwork::Writer& out) {
                 return fmt::format("{}{}</{}>", tag, out.joined(out.pieces(passage), escape_text),
                                    name);
               });
}

}  // namespace

std::string XliffUnit::source_language() const {
  return languages.attribute(is_version_2 ? "srcLang" : "source-language").value();
}
std::string XliffUnit::target_language() const {
  return languages.attribute(is_version_2 ? "trgLang" : "target-language").value();
}

bool XliffUnit::is_untranslated() const {
  const std::string text = PairCodes().line_of(target);
  return is_blank(text) || (is_listed(" new needs-translation initial ", state_of(*this)) &&
                            text == PairCodes().line_of(source));
}

bool XliffUnit::needs_review() const {
  return state_of(*this).starts_with("needs-") ||
         (state_of(*this) == "translated" &&
          std::string_view(node.attribute("subState").value()) == kReviewSubState);
}

void visit_xliff_units(Patchwork& file, const XmlFile& xml,
                       const std::function<void(const XliffUnit&)>& visit) {
  const pugi::xml_node root = xml.root();
  file.reach(xml.opening_tag(root));
  if (local_name(root) != "xliff")
    refuse("the XML's root is {} and not xliff; export it as XLIFF", excerpt(root.name()));
  const bool is_version_2 = *root.attribute("version").value() == '2';
  visit_under(root, {.languages = root, .is_version_2 = is_version_2}, true,
              [&](const XliffUnit& unit) {
                file.reach(xml.opening_tag(unit.node));
                if (!unit.source) refuse("the unit has no source; export the file again");
                visit(unit);
              });
}

void read_xliff(Patchwork& file, const DocumentOptions& options) {
  const XmlFile xml(file);
  pugi::xml_node named;
  visit_xliff_units(file, xml, [&](const XliffUnit& unit) {
    if (!unit.is_untranslated()) return;
    fill_unit(file, xml, unit);
    if (std::exchange(named, unit.languages) == unit.languages) return;
    check_target_language(file, unit.target_language(), options);
    // XLIFF 2 must name the language of its targets, if only as undetermined.
    if (!unit.target_language().empty() || (options.target_language.empty() && !unit.is_version_2))
      return;
    const std::string tag = with_attribute(
        xml.opening_tag(named), unit.is_version_2 ? "trgLang" : "target-language",
        options.target_language.empty() ? "und" : with_hyphens(options.target_language));
    file.replace(xml.opening_tag(named), tag);
  });
}

}  // namespace regard
