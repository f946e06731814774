#include "formats/html.h"

#include <algorithm>
#include <utility>

#include "base/ascii.h"
#include "base/fail.h"
#include "base/text_parts.h"
#include "base/wording.h"
#include "formats/readers.h"

namespace regard {
namespace {

constexpr std::string_view kInlineElements =
    " a abbr acronym b bdi bdo big br cite code data del dfn em font i img input ins kbd mark math "
    "nobr q rp rt ruby s samp small span strike strong sub sup svg time tt u var wbr ";
constexpr std::string_view kVoidElements =
    " area base br col embed hr img input link meta param source track wbr ";
constexpr std::string_view kKeptElements = " code kbd math pre rp rt samp svg tt var ";
// Their content holds no tags. Of these, only a title is translated.
constexpr std::string_view kRawElements =
    " iframe noembed noframes script style textarea title xmp ";
// The next of their kind ends them.
constexpr std::string_view kOpenEndedElements = " p li dt dd tr td th option ";

// Nothing if it does not say.
std::optional<bool> asks_to_be_kept(const Tag& tag) {
  if (tag.find("translate") != nullptr) return ascii_lower(tag.value_of("translate")) == "no";
  const std::vector<std::string_view> classes = split_words(tag.value_of("class"));
  return std::ranges::count(classes, "notranslate") > 0 ? std::optional(true) : std::nullopt;
}

bool is_translated(const Tag& tag, const Tag::Attribute& attribute) {
  if (attribute.value.starts_with(':') && attribute.value.ends_with(':'))
    return false;  // an emoji's name
  for (const char* code : {"{%", "{{", "<%", "<?"}) {
    if (attribute.value.find(code) != attribute.value.npos) return false;
  }
  if (tag.name == "meta") {
    const std::string name =
        ascii_lower(tag.value_of(tag.find("name") != nullptr ? "name" : "property"));
    return attribute.name == "content" && is_listed(" description og:title og:description ", name);
  }
  if (tag.name == "input" && attribute.name == "value")
    return is_listed(" submit button reset ", ascii_lower(tag.value_of("type")));
  return is_listed(" alt title placeholder aria-label ", attribute.name) &&
         !is_listed(" link style script ", tag.name);
}

// How far a comment, a doctype or an instruction goes, or npos. 0 if the text starts with none.
size_t size_of_aside(std::string_view text) {
  if (!text.starts_with("<!") && !text.starts_with("<?")) return 0;
  const bool is_php =
      text.starts_with("<?php") || text.starts_with("<?=") || text.starts_with("<? ");
  const std::string_view closing = text.starts_with("<!--")        ? "-->"
                                   : text.starts_with("<![CDATA[") ? "]]>"
                                   : is_php                        ? "?>"
                                                                   : ">";
  const size_t at = text.find(closing, 2);
  return at == text.npos ? at : at + closing.size();
}

// The first {{ value }} or {% statement %}, or nothing.
std::string_view find_template_code(std::string_view text) {
  for (size_t at = 0; (at = text.find_first_of("{<", at)) != text.npos; ++at) {
    if (const size_t size = size_of_template_code(text.substr(at))) return text.substr(at, size);
  }
  return "";
}

size_t find_closing_tag(std::string_view text, const std::string& name) {
  size_t at = 0;
  while ((at = text.find("</", at)) != text.npos &&
         ascii_lower(text.substr(at + 2, name.size())) != name)
    at += 2;
  return at;
}

class HtmlReader {
 public:
  HtmlReader(Patchwork& file, std::string_view text, std::string_view following, bool is_fragment)
      : file_(file),
        rest_(text.begin(), text.end() + following.size()),
        end_(text.data() + text.size()),
        is_block_(following.data() != nullptr),
        is_fragment_(is_fragment) {}

  // Returns where it stopped.
  const char* run() && {
    for (size_t at = 0; (at = in_reach().find_first_of("<{", at)) != rest_.npos;) {
      const std::string_view markup = in_reach().substr(at);
      const size_t aside = size_of_aside(rest_.substr(at));
      if (aside == 0 && !starts_like_tag(markup)) {
        at += tags_.is_keeping() ? 1 : step_over_code(markup);  // as in {% if a<b %}
        continue;
      }
      take_text(std::exchange(at, 0));
      file_.reach(rest_);
      const std::optional<Tag> tag = aside == 0 ? read_tag(markup, true) : std::nullopt;
      if (aside == rest_.npos || (aside == 0 && !tag)) {
        if (!is_fragment_) refuse_cut(rest_);
        // Another format's comment that never closes hides all that follows.
        if (aside > 0 && is_block_) take_as(Piece::Kind::boundary, rest_.size());
        break;
      }
      if (tag) {
        take_tag(*tag);
      } else {
        take_as(rest_.starts_with("<?=") ? Piece::Kind::word : Piece::Kind::mark, aside);
      }
    }
    if (tags_.awaits_closing_tag() && end_ < rest_.data() + rest_.size()) {
      file_.warn(
          "an HTML element that is not to be translated never closes, so all that follows it is "
          "left as it is; close it");
    }
    take_text(in_reach().size());
    tags_.finish(rest_.begin());
    file_.translate_in_place(pieces_, escape_text);
    return rest_.data();
  }

 private:
  // Only what is kept goes on past the end.
  std::string_view in_reach() const {
    if (tags_.awaits_closing_tag()) return rest_;
    return rest_.substr(0, std::max<ptrdiff_t>(0, end_ - rest_.data()));
  }

  [[noreturn]] static void refuse_cut(std::string_view markup) {
    refuse(
        "{} has no end, so the page is damaged or cut short; mend it, or write a plain < as &lt;",
        excerpt(markup));
  }

  // Handlebars and Go write their statements as others write values. To those, `end` is a name.
  bool is_statement(std::string_view code) {
    if (code[1] != '{') return !code.starts_with("<%=");
    const std::string_view inside = code.substr(code.find_first_not_of("{-~ "));
    const std::string_view word = inside.substr(0, inside.find_first_of(" ~}"));
    if (is_listed(" if range with define block ", word) && split_words(inside).size() > 2)
      return is_go_ = true;
    return inside.find_first_of("#/^!") == 0 || word == "else" || (word == "end" && is_go_);
  }

  void take_as(Piece::Kind kind, size_t size) {
    if (!tags_.is_keeping() && size > 0) add_piece(pieces_, {kind, rest_.substr(0, size)});
    rest_.remove_prefix(size);
  }

  void take_text(size_t size) {
    // A template's code is neither text nor to be escaped.
    while (!tags_.is_keeping()) {
      const std::string_view text = rest_.substr(0, size), code = find_template_code(text);
      const size_t start = code.empty() ? size : code.data() - text.data();
      add_text(pieces_, text.substr(0, start), Spacing::collapsed, decode_references);
      if (code.empty()) break;
      rest_.remove_prefix(start);
      take_as(is_statement(code) ? Piece::Kind::boundary : Piece::Kind::word, code.size());
      size -= start + code.size();
    }
    rest_.remove_prefix(size);
  }

  void take_tag(const Tag& tag) {
    rest_.remove_prefix(tag.raw.size());
    tags_.add(tag);
    if (!pieces_.empty() && pieces_.back().kind == Piece::Kind::boundary)
      file_.translate_in_place(pieces_, escape_text);
    if (tag.is_closing || tag.closes_itself || !is_listed(kRawElements, tag.name)) return;
    const size_t end = std::min(find_closing_tag(rest_, tag.name), rest_.size());
    file_.reach(tag.raw);
    if (end == rest_.size() && !is_fragment_) refuse_cut(tag.raw);
    if (tag.name == "title") return take_text(end);
    take_as(Piece::Kind::boundary, end);
  }

  Patchwork& file_;
  std::string_view rest_;
  const char* end_;
  bool is_block_, is_fragment_, is_go_ = false;
  std::vector<Piece> pieces_;
  HtmlTags tags_{file_, pieces_};
};

}  // namespace

void HtmlTags::translate_attributes(const Tag& tag) {
  for (const Tag::Attribute& attribute : tag.attributes) {
    if (!is_translated(tag, attribute)) continue;
    std::vector<Piece> pieces;
    add_text(pieces, attribute.value, Spacing::collapsed, decode_references);
    const int passage = file_.add(Passage(std::move(pieces)));
    if (passage < 0) continue;
    file_.replace(attribute.value,
                  [passage, is_quoted = attribute.is_quoted](const Patchwork::Writer& out) {
                    const std::string value = out.joined(out.pieces(passage), escape_attribute);
                    return is_quoted || !out.is_changed(passage) ? value : '"' + value + '"';
                  });
  }
}

bool HtmlTags::awaits_closing_tag() const {
  return is_keeping() && (!is_listed(kOpenEndedElements, open_.back().name) ||
                          (open_.size() > 1 && open_[open_.size() - 2].is_kept));
}

void HtmlTags::close_top() {
  --counts_[open_.back().name];
  open_.pop_back();
}

void HtmlTags::close_implied(const Tag& tag) {
  const auto ends = [&](const std::string& name) {
    if (name == "p") return !is_listed(kInlineElements, tag.name);
    if (name == "td" || name == "th") return is_listed(" td th tr ", tag.name);
    if (name == "dt" || name == "dd") return is_listed(" dt dd ", tag.name);
    return name == tag.name && is_listed(kOpenEndedElements, name);
  };
  // Old pages leave a <font> or the like open in each paragraph.
  constexpr size_t kMostInline = 5;
  for (size_t depth = 1; depth <= std::min(open_.size(), kMostInline); ++depth) {
    const std::string& name = open_[open_.size() - depth].name;
    if (ends(name)) {
      for (; depth > 0; --depth) close_top();
    } else if (!is_listed(kInlineElements, name)) {
      break;
    }
  }
}

void HtmlTags::end_kept(const char* end, Piece::Kind kind) {
  add_piece(pieces_, {kept_has_block_ ? Piece::Kind::boundary : kind,
                      {std::exchange(kept_from_, nullptr), end}});
  // As in <kbd>Ctrl</kbd>+<kbd>C</kbd>.
  if (pieces_.size() < 3) return;
  const std::span<const Piece> last = std::span(pieces_).last(3);
  if (last[0].kind == Piece::Kind::word && last[2].kind == Piece::Kind::word &&
      is_listed(" + - / = : . ", last[1].raw))
    merge_pieces(pieces_, pieces_.size() - 3, Piece::Kind::word);
}

// A footnote's number is no part of its sentence, and an address that is its own link is a word.
void HtmlTags::settle_element(const Tag& closing, const char* start) {
  constexpr size_t kMostPieces = 12;
  if (closing.name != "a" && closing.name != "sup") return;
  std::string text;
  for (size_t count = 1; count <= std::min(pieces_.size(), kMostPieces); ++count) {
    const size_t first = pieces_.size() - count;
    const Piece& piece = pieces_[first];
    if (piece.kind == Piece::Kind::boundary) return;
    text.insert(0, piece.kind == Piece::Kind::space ? " " : piece.text);
    if (piece.raw.data() != start) continue;
    if (closing.name == "sup" && (!has_letters(text) || text.starts_with('[')))
      return merge_pieces(pieces_, first, Piece::Kind::mark);
    const bool is_address =
        split_slots(text).size() == 1 && !has_only_letters(text) && has_letters(text);
    if (is_address) merge_pieces(pieces_, first, Piece::Kind::word);
    return;
  }
}

void HtmlTags::add(const Tag& tag) {
  const bool is_inline = is_listed(kInlineElements, tag.name);
  const bool is_empty = tag.closes_itself || is_listed(kVoidElements, tag.name);
  const char* start = nullptr;  // of the element that it closes
  bool is_kept = false;         // the tag itself
  if (tag.is_closing && counts_[tag.name] > 0) {
    while (open_.back().name != tag.name) close_top();
    is_kept = open_.back().is_kept;
    start = open_.back().start;
    close_top();
  } else if (tag.is_closing) {
    is_kept = is_keeping();
  } else {
    close_implied(tag);
    is_kept = asks_to_be_kept(tag).value_or(is_keeping() || is_listed(kKeptElements, tag.name));
  }
  if (kept_from_ != nullptr && !is_kept) end_kept(tag.raw.begin(), Piece::Kind::boundary);
  if (!tag.is_closing && !is_kept) translate_attributes(tag);
  if (!tag.is_closing && !is_empty) {
    if (open_.size() == kDeepestNesting)
      refuse("elements are nested more than {} deep; simplify the page", kDeepestNesting);
    open_.push_back({tag.name, is_kept, tag.raw.begin()});
    ++counts_[tag.name];
  }

  if (is_kept) {
    if (kept_from_ == nullptr)
      std::tie(kept_from_, kept_has_block_) = std::pair(tag.raw.data(), false);
    kept_has_block_ = kept_has_block_ || (!is_inline && counts_["svg"] + counts_["math"] == 0);
    const bool is_word = !is_listed(" img svg rt rp ", tag.name);
    if (!is_keeping())
      end_kept(tag.raw.data() + tag.raw.size(), is_word ? Piece::Kind::word : Piece::Kind::mark);
    return;
  }
  const Piece::Kind kind = !is_inline || is_keeping() ? Piece::Kind::boundary
                           : tag.name == "br"         ? Piece::Kind::line_break
                           : is_empty                 ? Piece::Kind::mark
                           : tag.is_closing           ? Piece::Kind::closing
                                                      : Piece::Kind::opening;
  add_piece(pieces_, {.kind = kind, .raw = tag.raw, .name = tag.name, .is_link = tag.name == "a"});
  if (kind == Piece::Kind::closing) settle_element(tag, start);
  if (is_keeping())
    std::tie(kept_from_, kept_has_block_) = std::pair(tag.raw.data() + tag.raw.size(), true);
}

void HtmlTags::finish(const char* end) {
  if (kept_from_ != nullptr && kept_from_ < end) end_kept(end, Piece::Kind::boundary);
  kept_from_ = nullptr;
  open_.clear();
  counts_.clear();
}

void read_html(Patchwork& file, bool is_fragment) {
  HtmlReader(file, file.text(), {}, is_fragment).run();
}

const char* read_html_block(Patchwork& file, std::string_view block) {
  return HtmlReader(file, block, {block.end(), file.text().end()}, true).run();
}

}  // namespace regard
