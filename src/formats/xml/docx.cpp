#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "base/fail.h"
#include "base/text_parts.h"
#include "formats/encodings.h"
#include "formats/readers.h"
#include "formats/tags.h"
#include "formats/xml/xml_file.h"
#include "formats/xml/xml_walk.h"
#include "formats/zip.h"
#include "io/decompressor.h"
#include "io/file_kinds.h"

// Word's paragraphs, as ECMA-376 part 1, section 17.3 has them.
namespace regard {
namespace {

constexpr std::string_view kStyle =
    "style";  // the name of the pieces that stand for runs' properties

// A run's properties, without those that Word changes in mid-word as it checks the spelling.
std::string look_of(const XmlFile& xml, pugi::xml_node run) {
  std::string look;
  for (const pugi::xml_node property : run.child("w:rPr").children()) {
    if (property.type() == pugi::node_element && !is_listed(" w:lang w:noProof ", property.name()))
      look += xml.outer(property);
  }
  return look;
}

// The runs that look like most of a paragraph are its plain text, and the others are elements.
class ParagraphReader {
 public:
  ParagraphReader(Patchwork& file, const XmlFile& xml, pugi::xml_node paragraph)
      : file_(file), xml_(xml), paragraph_(paragraph) {}

  void run() && {
    std::map<std::string, size_t> lengths;
    walk_xml(paragraph_, [&](pugi::xml_node node) {
      if (std::string_view(node.name()) != "w:r") return true;
      for (const pugi::xml_node text : node.children("w:t"))
        lengths[look_of(xml_, node)] += std::string_view(text.text().get()).size();
      return false;
    });
    if (lengths.empty()) return;
    look_ = plain_ =
        std::ranges::max_element(lengths, {}, [](const auto& look) { return look.second; })->first;
    const pugi::xml_node properties = paragraph_.child("w:pPr");
    const std::string_view inner = xml_.inner(paragraph_);
    const std::string_view content(properties ? xml_.outer(properties).end() : inner.begin(),
                                   inner.end());
    add_children(properties ? properties.next_sibling() : paragraph_.first_child());
    change_look(plain_);
    if (field_start_ != nullptr) end_field(content.data() + content.size(), Piece::Kind::boundary);
    file_.reach(content);
    const int passage = file_.add(Passage(std::move(pieces_)));
    if (passage < 0) return;
    file_.replace(content, [passage, content, plain = plain_](const Patchwork::Writer& out) {
      return out.is_changed(passage) ? write(out, out.pieces(passage), plain) : out.text(content);
    });
  }

 private:
  static std::string run_of(std::string_view look, std::string_view content) {
    return fmt::format("<w:r>{}{}</w:r>",
                       look.empty() ? "" : fmt::format("<w:rPr>{}</w:rPr>", look), content);
  }

  static std::string write(const Patchwork::Writer& out, std::span<const Piece> pieces,
                           std::string_view plain) {
    std::string written, text;
    std::string_view look = plain;
    const auto end_run = [&] {
      if (!text.empty())
        written += run_of(look, fmt::format("<w:t xml:space=\"preserve\">{}</w:t>",
                                            escape_text(std::exchange(text, ""))));
    };
    for (const Piece& piece : pieces) {
      if (piece.name.empty() || piece.kind == Piece::Kind::text) {
        text += piece.raw.empty() ? piece.text : piece.raw;
        continue;
      }
      end_run();
      if (piece.name == kStyle) {
        look = piece.text;
      } else {
        written +=
            piece.name == "run" ? run_of(piece.text, out.text(piece.raw)) : out.text(piece.raw);
      }
    }
    end_run();
    return written;
  }

  // Each of a style's two pieces has the look of the text after it.
  void change_look(const std::string& look) {
    if (look == look_) return;
    if (look_ != plain_)
      add_piece(pieces_,
                {.kind = Piece::Kind::closing, .text = plain_, .name = std::string(kStyle)});
    if (look != plain_)
      add_piece(pieces_, {.kind = Piece::Kind::opening, .text = look, .name = std::string(kStyle)});
    look_ = look;
  }

  void add_markup(Piece::Kind kind, std::string_view raw, std::string name, std::string look = "") {
    if (kind != Piece::Kind::mark) change_look(plain_);
    const bool is_link = name == "w:hyperlink";
    add_piece(pieces_, {.kind = kind,
                        .raw = raw,
                        .text = std::move(look),
                        .name = std::move(name),
                        .is_link = is_link});
  }

  void end_field(const char* end, Piece::Kind kind) {
    add_markup(kind, {std::exchange(field_start_, nullptr), end}, "field");
  }

  // A field's instruction is its opening tag, and its result is text. But a citation is one word,
  // since its program writes it anew. One run may hold several of a field's parts.
  bool take_field(pugi::xml_node node) {
    const std::string_view raw = xml_.outer(node);
    std::string_view part;
    for (const pugi::xml_node mark : node.children("w:fldChar")) {
      part = mark.attribute("w:fldCharType").value();
      if (part == "begin" && fields_++ == 0 && field_start_ == nullptr)
        std::tie(field_start_, is_citation_) = std::pair(raw.data(), false);
      if (part == "end" && field_start_ != nullptr && fields_ > 0) --fields_;
    }
    if (field_start_ == nullptr) {
      if (!part.empty())
        add_markup(part == "end" ? Piece::Kind::closing : Piece::Kind::boundary, raw, "field");
      return !part.empty();
    }
    const std::string_view instruction = node.child("w:instrText").text().get();
    is_citation_ =
        is_citation_ || instruction.find("ADDIN ") <= 1 || instruction.find("CITATION ") <= 1;
    if (part == "end" && fields_ == 0) {
      end_field(raw.data() + raw.size(), is_citation_ ? Piece::Kind::word : Piece::Kind::mark);
    } else if (part == "separate" && fields_ == 1 && !is_citation_) {
      end_field(raw.data() + raw.size(), Piece::Kind::opening);
      fields_ = 0;
    }
    return true;
  }

  void add_run(pugi::xml_node run) {
    const std::string look = look_of(xml_, run);
    for (const pugi::xml_node node : run.children()) {
      const std::string_view name = node.name();
      if (node.type() != pugi::node_element ||
          is_listed(" w:rPr w:lastRenderedPageBreak w:softHyphen ", name))
        continue;
      // A raised number is a note's, and no part of its word.
      const bool is_raised =
          look.find("\"superscript\"") != look.npos && !has_letters(node.text().get());
      if ((name == "w:t" && !is_raised) || name == "w:noBreakHyphen") {
        change_look(look);
        add_text(pieces_, file_.keep(name == "w:t" ? to_valid_utf8(node.text().get()) : "\u2011"),
                 Spacing::collapsed);
        continue;
      }
      const bool is_break = name == "w:br" && !node.attribute("w:type");
      add_markup(is_break                                      ? Piece::Kind::line_break
                 : is_listed(" w:br w:cr w:tab w:ptab ", name) ? Piece::Kind::boundary
                                                               : Piece::Kind::mark,
                 xml_.outer(node), "run", look);
    }
  }

  void add_children(pugi::xml_node first) {
    for (pugi::xml_node node = first; node; node = node.next_sibling()) {
      const std::string name = node.name();
      if (take_field(node) || node.type() != pugi::node_element || name == "w:proofErr") continue;
      const pugi::xml_node content = name == "w:sdt" ? node.child("w:sdtContent") : node;
      if (name == "w:r") {
        add_run(node);
      } else if (is_listed(" w:hyperlink w:ins w:moveTo w:smartTag w:customXml w:fldSimple w:sdt "
                           "w:dir w:bdo ",
                           name) &&
                 content.first_child()) {
        pugi::xml_node child = content.first_child();
        if (std::string_view(child.name()).ends_with("Pr") && child.next_sibling())
          child = child.next_sibling();
        const std::string_view whole = xml_.outer(node);
        add_markup(Piece::Kind::opening, {whole.begin(), xml_.outer(child).begin()}, name);
        add_children(child);
        const char* end = xml_.closing_tag(content).data();
        if (field_start_ != nullptr) end_field(end, Piece::Kind::boundary);
        fields_ = 0;
        add_markup(Piece::Kind::closing, {end, whole.end()}, name);
      } else {
        add_markup(name == "m:oMath" ? Piece::Kind::word : Piece::Kind::mark, xml_.outer(node),
                   name);
      }
    }
  }

  Patchwork& file_;
  const XmlFile& xml_;
  pugi::xml_node paragraph_;
  std::vector<Piece> pieces_;
  std::string plain_, look_;
  const char* field_start_ = nullptr;  // while in its instruction
  int fields_ = 0;
  bool is_citation_ = false;
};

bool holds_paragraphs(std::string_view member) {
  constexpr std::string_view kFolder = "word/";
  if (!member.starts_with(kFolder) || !member.ends_with(".xml")) return false;
  member.remove_prefix(kFolder.size());
  return is_listed(" document header footer footnotes endnotes ",
                   member.substr(0, member.find_first_of(".0123456789")));
}

Document read_word_part(std::string_view bytes, const DocumentOptions& options) {
  const FileEncoding encoding(bytes, options);
  Patchwork file(encoding.decode(bytes));
  naming_the_line(options.name, file, [&] {
    const XmlFile xml(file);
    if (!std::string_view(xml.root().name()).starts_with("w:"))
      refuse("its XML is not as Word writes it; save the document again");
    walk_xml(xml.root(), [&](pugi::xml_node node) {
      if (std::string_view(node.name()) == "w:p") ParagraphReader(file, xml, node).run();
      return true;
    });
  });
  return encoding.encoded(std::move(file).finish());
}

}  // namespace

Document read_docx(std::string_view zip, const DocumentOptions& options) {
  std::vector<ZipMember> members;
  try {
    if (const auto kind = binary_kind(options.name, zip); !starts_like_zip(zip))
      refuse("this is {}; save it from Word as .docx, with no password",
             kind ? kind->name : "no .docx file");
    members = read_zip(
        zip, std::min<uint64_t>(most_bytes_from(zip.size()), zip.size() + 2 * kMostDocumentBytes));
  } catch (const InputError& error) {
    refuse("{}: {}", options.name, error.what());
  }
  Document whole;
  std::map<size_t, Document> parts;
  for (size_t text_bytes = 0, m = 0; m < members.size(); ++m) {
    if (!holds_paragraphs(members[m].name)) continue;
    text_bytes += members[m].bytes.size();
    if (text_bytes > kMostDocumentBytes)
      refuse("{} has more than {} MiB of XML; split it", options.name, kMostDocumentBytes >> 20);
    parts[m] = read_word_part(
        members[m].bytes,
        {DocumentFormat::xliff, fmt::format("{}, {}", options.name, members[m].name)});
    std::ranges::copy(parts[m].segments, std::back_inserter(whole.segments));
  }
  if (parts.empty())
    refuse("{} is a zip archive, but has no Word document in it; save it from Word as .docx",
           options.name);
  whole.rebuild = [parts = std::move(parts), members = std::move(members), sources = whole.segments,
                   original = std::string(zip)](std::span<const std::string> translations) {
    if (std::ranges::equal(translations, sources)) return original;
    std::map<size_t, std::string> changed;
    for (const auto& [m, part] : parts) {
      changed[m] = part.rebuild(translations.first(part.segments.size()));
      translations = translations.subspan(part.segments.size());
    }
    ZipWriter writer;
    for (size_t m = 0; m < members.size(); ++m)
      writer.add(members[m].name, changed.contains(m) ? changed[m] : members[m].bytes);
    return std::move(writer).finish();
  };
  return whole;
}

}  // namespace regard
