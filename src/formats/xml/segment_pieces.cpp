#include "formats/xml/segment_pieces.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/ascii.h"
#include "base/fail.h"
#include "base/text_parts.h"
#include "faithful/characters.h"
#include "faithful/spans.h"
#include "formats/tags.h"

namespace regard {
namespace {

// It ends a line or a block in the document that it came from.
bool parts_words(pugi::xml_node code) {
  constexpr std::string_view kBreaks = "<br </p> </li </td </div </h \\par \\line \\tab";
  const std::string native = ascii_lower(code.text().get());
  return std::string_view(code.attribute("ctype").as_string()) == "lb" ||
         std::ranges::any_of(split_words(kBreaks),
                             [&](auto tag) { return native.find(tag) != native.npos; });
}

Piece::Kind kind_of_code(pugi::xml_node code) {
  const std::string_view name = local_name(code);
  // Angular has a placeholder for each end of an element.
  const std::string_view id = name == "x" ? code.attribute("id").value() : "";
  if (name == "mrk" && !code.first_child()) return Piece::Kind::mark;
  if (is_listed(" bpt bx sc sm ", name) || id.starts_with("START_")) return Piece::Kind::opening;
  if (is_listed(" ept ex ec em ", name) || id.starts_with("CLOSE_")) return Piece::Kind::closing;
  if (parts_words(code)) return Piece::Kind::line_break;
  const bool is_word = is_listed(" ph x mrk ", name) && !is_listed(" & &shy; ", code.text().get());
  return is_word ? Piece::Kind::word : Piece::Kind::mark;
}

// What ties a code to its partner, and to the same one in a translation.
std::string identity_of(pugi::xml_node code) {
  if (const std::string id = code.attribute("id").value();
      id.starts_with("START_") || id.starts_with("CLOSE_"))
    return id.substr(0, id.find_last_not_of("_0123456789") + 1).erase(0, id.find('_'));
  for (const char* attribute : {"rid", "startRef", "i", "id", "x"}) {
    if (code.attribute(attribute)) return code.attribute(attribute).value();
  }
  return "";
}

// Some tools write tabs and line ends as references.
void add_raw_text(std::vector<Piece>& pieces, std::string_view raw) {
  constexpr std::string_view kSpaces = " \t\r\n";
  const auto reference_at = [&](size_t at) {
    const std::string start = ascii_lower(raw.substr(at, 6));
    std::string reference = start.substr(0, start.find(';') + 1);
    return is_listed(" &#9; &#10; &#13; &#x9; &#xa; &#xd; &#x09; &#x0a; &#x0d; ", reference)
               ? reference
               : "";
  };
  for (size_t at = 0; (at = raw.find("&#", at)) != raw.npos;) {
    if (reference_at(at).empty()) {
      ++at;
      continue;
    }
    const size_t start = raw.substr(0, at).find_last_not_of(kSpaces) + 1;
    int feeds = 0;
    for (at = start; at < raw.size();) {
      const std::string reference = reference_at(at);
      if (reference.empty() && kSpaces.find(raw[at]) == raw.npos) break;
      feeds += raw[at] == '\n' || reference == "&#10;" || reference.ends_with("a;") ? 1 : 0;
      at += std::max<size_t>(1, reference.size());
    }
    add_text(pieces, raw.substr(0, start), Spacing::kept, decode_references);
    add_piece(pieces, {feeds == 1 ? Piece::Kind::line_break : Piece::Kind::boundary,
                       raw.substr(start, at - start)});
    raw.remove_prefix(std::exchange(at, 0));
  }
  add_text(pieces, raw, Spacing::kept, decode_references);
}

bool is_untranslatable(pugi::xml_node node) {
  return std::string_view(node.attribute("translate").value()) == "no";
}

// A span that two markers keep from translation is one word, if they have one parent.
struct KeptSpan {
  std::string id;
  std::string_view raw;  // of its first marker
  size_t first_piece = 0;
};

void join_kept_span(std::vector<Piece>& pieces, const KeptSpan& span, std::string_view end_marker) {
  Piece word{.kind = Piece::Kind::word, .name = "kept " + span.id};
  if (!span.raw.empty()) word.raw = spanning(span.raw, end_marker);
  for (size_t i = span.first_piece; i < pieces.size() && span.raw.empty(); ++i)
    word.text += pieces[i].raw;
  pieces.resize(span.first_piece);
  pieces.push_back(std::move(word));
}

std::string name_of_code(pugi::xml_node code, Piece::Kind kind) {
  const std::string_view name = local_name(code);
  if (name == "sm" || name == "em") return "mrk" + identity_of(code);
  if (kind != Piece::Kind::word) return "pair " + identity_of(code);
  return (name == "mrk" ? "kept " : "word ") + identity_of(code);
}

void add_content(std::vector<Piece>& pieces, pugi::xml_node parent, const XmlFile* file,
                 const KeptTexts& kept_texts, size_t depth) {
  if (depth > kDeepestNesting)
    refuse("the XML is nested more than {} deep; simplify it", kDeepestNesting);
  std::optional<KeptSpan> kept;
  for (const pugi::xml_node node : parent.children()) {
    const std::string_view raw = file != nullptr ? file->outer(node) : "", name = local_name(node);
    const size_t first = pieces.size();
    if (!kept && name == "sm" && is_untranslatable(node))
      kept = KeptSpan{identity_of(node), raw, first};
    if (kept && name == "em" && identity_of(node) == kept->id) {
      join_kept_span(pieces, *kept, raw);
      kept.reset();
    } else if (node.type() == pugi::node_pcdata && file != nullptr) {
      add_raw_text(pieces, raw);
    } else if (node.type() == pugi::node_pcdata || node.type() == pugi::node_cdata) {
      add_text(pieces, node.value(), Spacing::kept);
      // A CDATA's text is written back escaped, and the XML is gone by then.
      for (Piece& piece : std::span(pieces).subspan(file != nullptr ? first : pieces.size())) {
        piece.text = std::exchange(piece.raw, {});
      }
    } else if (const std::string_view type = node.attribute("mtype").value();
               is_listed(" g pc hi mrk ", name) && node.first_child() && type != "protected" &&
               !is_untranslatable(node)) {
      const auto add_tag = [&](Piece::Kind kind, std::string_view tag) {
        add_piece(pieces, {.kind = type == "seg" ? Piece::Kind::boundary : kind,
                           .raw = tag,
                           .name = std::string(name) + identity_of(node)});
      };
      add_tag(Piece::Kind::opening, file != nullptr ? file->opening_tag(node) : "");
      add_content(pieces, node, file, kept_texts, depth + 1);
      add_tag(Piece::Kind::closing, file != nullptr ? file->closing_tag(node) : "");
    } else {
      const bool is_code = node.type() == pugi::node_element;
      Piece code{is_code ? kind_of_code(node) : Piece::Kind::mark, raw};
      if (file == nullptr && is_code)
        code.text =
            parts_words(node)
                ? "\n"
                : node.text().as_string(
                      node.attribute("equiv-text").as_string(node.attribute("equiv").value()));
      code.name = name_of_code(node, code.kind);
      add_piece(pieces, std::move(code));
    }
    if (!kept_texts.contains(node)) continue;
    for (Piece& piece : std::span(pieces).subspan(first)) {
      if (piece.kind == Piece::Kind::text) piece.kind = Piece::Kind::word;
    }
  }
}

bool is_protected(const std::string& native) {
  const std::vector<Span> spans =
      is_valid_utf8(native) ? SpanFinder().find(native) : std::vector<Span>();
  return spans.size() == 1 && spans[0].text == native &&
         (spans[0].shape == SpanShape::tag || spans[0].shape == SpanShape::placeholder);
}

bool needs_space_between(std::string_view before, std::string_view after) {
  const std::string last = to_valid_utf8(last_character(before)),
                    next = to_valid_utf8(first_character(after));
  return !is_blank(last) && !is_listed(" ( [ ", last) && !is_blank(next) &&
         split_atoms(next)[0].needs_space();
}

}  // namespace

KeptTexts kept_texts_of(pugi::xml_node unit) {
  KeptTexts texts;
  std::set<std::string> open;
  for (const pugi::xml_node part : unit.children()) {
    child_named(part, "source").find_node([&](pugi::xml_node node) {
      if (local_name(node) == "sm" && is_untranslatable(node)) open.insert(identity_of(node));
      if (local_name(node) == "em") open.erase(identity_of(node));
      if (!open.empty() && node.type() != pugi::node_element) texts.insert(node);
      return false;
    });
  }
  return texts;
}

std::vector<Piece> segment_pieces(pugi::xml_node segment, const XmlFile* file,
                                  const KeptTexts& kept_texts) {
  std::vector<Piece> pieces;
  add_content(pieces, segment, file, kept_texts, 0);
  return pieces;
}

std::string PairCodes::line_of(pugi::xml_node segment) {
  constexpr size_t kMostKept = 100;
  std::string line;
  std::map<std::string, int> seen;
  bool is_parted = false;
  for (const Piece& piece : segment_pieces(segment, nullptr)) {
    if (!piece.raw.empty()) {
      if (std::exchange(is_parted, false) && needs_space_between(line, piece.raw)) line += ' ';
      line += piece.raw;
      continue;
    }
    is_parted = is_parted || piece.text == "\n";
    const bool is_highlight = piece.name.starts_with("hi") || piece.name.starts_with("mrk");
    if (piece.kind > Piece::Kind::word || piece.text == "\n" || is_highlight) continue;
    const int which = piece.kind == Piece::Kind::closing ? seen[piece.name] : ++seen[piece.name];
    const int number = numbers_.try_emplace({piece.name, which}, numbers_.size() + 1).first->second;
    const InlineCode::Kind kind = piece.kind == Piece::Kind::word      ? InlineCode::Kind::word
                                  : piece.kind == Piece::Kind::opening ? InlineCode::Kind::opening
                                                                       : InlineCode::Kind::closing;
    if (std::exchange(is_parted, false) && !line.empty() && !line.ends_with(' ')) line += ' ';
    const std::string code =
        is_protected(piece.text) ? piece.text : InlineCode{kind, number}.text();
    line += code;
    ++count_;
    if (piece.name.starts_with("kept ") && !is_blank(piece.text) && kept_.size() < kMostKept)
      kept_.emplace(code, piece.text);
  }
  // A translation may well have such a text without its markers.
  for (const auto& [code, text] : kept_) {
    if (const size_t at = line.find(text); at != line.npos && line.find(code) == line.npos)
      line.replace(at, text.size(), code);
  }
  return line;
}

}  // namespace regard
