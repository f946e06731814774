#include <md4c.h>

#include <algorithm>
#include <exception>
#include <utility>

#include "base/fail.h"
#include "base/text_parts.h"
#include "documents/sentence_splitter.h"
#include "formats/html.h"
#include "formats/markdown_escape.h"
#include "formats/markdown_extensions.h"
#include "formats/readers.h"

namespace regard {
namespace {

// Of what follows a link's text: ](address "title"), ][label], or ] alone. 0 if there is none.
size_t size_of_link_end(std::string_view text) {
  if (text.starts_with("][")) return text.find(']', 2) + 1;
  if (!text.starts_with("](")) return text.starts_with(']') ? 1 : 0;
  char closer = '\0';
  for (size_t at = 2, depth = 1; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '\\') {
      ++at;
    } else if (closer != '\0') {
      closer = c == closer ? '\0' : closer;
    } else if ((c == '<' && at == 2) ||
               ((c == '"' || c == '\'') && text[at - 1] <= ' ' && text[at - 1] > 0)) {
      closer = c == '<' ? '>' : c;
    } else {
      depth += c == '(' ? 1 : c == ')' ? -1 : 0;
      if (depth == 0) return at + 1;
    }
  }
  return 0;
}

// md4c says where each text is, but not where the marks around it are. So an opening mark is looked
// for just before the next text, and a closing one just after the last. Where that fails, what lies
// between two texts stays where it is.
class MarkdownReader {
 public:
  explicit MarkdownReader(Patchwork& file)
      : file_(file), text_(file.text().substr(size_of_front_matter(file.text()))) {}

  void run() && {
    file_.expect_line_feeds();
    done_ = text_.data();
    const MD_PARSER parser{
        .flags =
            MD_FLAG_TABLES | MD_FLAG_STRIKETHROUGH | MD_FLAG_TASKLISTS | MD_FLAG_LATEXMATHSPANS,
        .enter_block =
            [](MD_BLOCKTYPE type, void*, void* self) {
              return guarded(self, &MarkdownReader::change_block, type, 1);
            },
        .leave_block =
            [](MD_BLOCKTYPE type, void*, void* self) {
              return guarded(self, &MarkdownReader::change_block, type, -1);
            },
        .enter_span = [](MD_SPANTYPE type, void*,
                         void* self) { return guarded(self, &MarkdownReader::enter_span, type); },
        .leave_span = [](MD_SPANTYPE type, void*,
                         void* self) { return guarded(self, &MarkdownReader::leave_span, type); },
        .text =
            [](MD_TEXTTYPE type, const MD_CHAR* text, MD_SIZE size, void* self) {
              return guarded(self, &MarkdownReader::take_text, type, std::string_view(text, size));
            }};
    const std::string_view shadow = extensions_.shadow();
    const int status = md_parse(shadow.data(), static_cast<MD_SIZE>(shadow.size()), &parser, this);
    if (fault_) std::rethrow_exception(fault_);
    if (status != 0) refuse("the Markdown has too much markup to hold in memory; split it");
  }

 private:
  struct OpenSpan {
    MD_SPANTYPE type;
    std::optional<size_t> piece;  // its opening, if that was found
  };

  // An exception must not pass through C.
  static int guarded(void* owner, auto member, auto... arguments) {
    auto& self = *static_cast<MarkdownReader*>(owner);
    try {
      if (!self.fault_) (self.*member)(arguments...);
    } catch (...) {
      self.fault_ = std::current_exception();
    }
    return self.fault_ ? -1 : 0;
  }

  void change_block(MD_BLOCKTYPE type, int step) {
    depth_ += step;
    if (std::cmp_greater(depth_, kDeepestNesting))
      refuse("lists or quotations are nested more than {} deep; simplify them", kDeepestNesting);
    end_text();
    tags_.finish(done_);
    file_.translate_in_place(pieces_, MarkdownEscape(pieces_));
    if (!html_.empty()) done_ = std::max(done_, read_html_block(file_, std::exchange(html_, {})));
    block_ = step > 0 ? type : MD_BLOCK_DOC;
    has_begun_ = is_lost_ = false;
    spans_.clear();
    unplaced_ = 0;
    gap_.reset();
  }

  void enter_span(MD_SPANTYPE type) {
    if (spans_.size() == kDeepestNesting)
      refuse("the markup is nested more than {} deep; simplify it", kDeepestNesting);
    spans_.push_back({type});
    ++unplaced_;
  }

  static size_t size_of_opening(MD_SPANTYPE type, std::string_view before) {
    const auto run_of = [&](char mark) {
      return before.size() - 1 - before.find_last_not_of(mark);
    };
    switch (type) {
      case MD_SPAN_A:
        return before.ends_with('[') || before.ends_with('<') ? 1 : 0;
      case MD_SPAN_IMG:
        return before.ends_with("![") ? 2 : 0;
      case MD_SPAN_CODE:
        return before.ends_with("` ")
                   ? 1 + size_of_opening(type, before.substr(0, before.size() - 1))
                   : run_of('`');
      case MD_SPAN_LATEXMATH:
      case MD_SPAN_LATEXMATH_DISPLAY:
        return run_of('$');
      case MD_SPAN_DEL:
        return run_of('~');
      default:
        const size_t size = type == MD_SPAN_STRONG ? 2 : 1;
        return std::max(run_of('*'), run_of('_')) >= size ? size : 0;
    }
  }

  // Adds what lies between the last piece and a text that starts at `start`.
  void close_gap(const char* start) {
    std::string_view gap(done_, start);
    std::vector<Piece> openings;
    for (size_t i = 1; i <= unplaced_; ++i) {
      const size_t size = size_of_opening(spans_[spans_.size() - i].type, gap);
      is_lost_ = is_lost_ || size == 0;
      if (size == 0) break;
      const std::string_view raw = gap.substr(gap.size() - size);
      openings.push_back({.kind = Piece::Kind::opening,
                          .raw = raw,
                          .name = std::string(raw),
                          .is_link = raw == "["});
      gap.remove_suffix(size);
    }
    if (!gap.empty() || !openings.empty()) end_text();
    const Piece::Kind kind =
        is_lost_ ? Piece::Kind::boundary
                 : gap_.value_or(is_blank(gap) ? Piece::Kind::space : Piece::Kind::mark);
    if (has_begun_ && !gap.empty())
      add({kind == Piece::Kind::space && starts_anew(start) ? Piece::Kind::boundary : kind, gap});
    if (spans_.size() == unplaced_ && !pieces_.empty() &&
        pieces_.back().kind == Piece::Kind::boundary)
      file_.translate_in_place(pieces_, MarkdownEscape(pieces_));
    for (size_t i = openings.size(); i > 0; --i) {
      if (!tags_.is_keeping()) spans_[spans_.size() - i].piece = pieces_.size();
      add(std::move(openings[i - 1]));
    }
    unplaced_ = 0;
    has_begun_ = true;
    is_lost_ = false;
    gap_.reset();
  }

  // A line's end is kept after a sentence, and around what extensions put on a line of its own.
  bool starts_anew(const char* start) {
    const std::string_view next(start, text_.end());
    const Piece* last = pieces_.empty() ? nullptr : &pieces_.back();
    if (gap_ != Piece::Kind::space || last == nullptr) return false;
    if (extensions_.is_in_table(start) || next.starts_with("{%") || next.starts_with(": ") ||
        (next.starts_with("[^") && next.substr(0, 40).find("]:") != next.npos)) {
      return true;
    }
    const std::string_view text = last->text;
    if (text.ends_with("%}")) return true;
    const bool may_end = last->kind == Piece::Kind::text && !has_letters(last_character(text)) &&
                         !text.ends_with(',');
    return may_end && to_case(first_character(next), LetterCase::upper) == first_character(next) &&
           splitter_.ends_sentence(text);
  }

  void add(Piece piece) {
    if (!tags_.is_keeping()) add_piece(pieces_, std::move(piece));
  }

  void leave_span(MD_SPANTYPE type) {
    // md4c does not always nest its spans.
    if (spans_.empty() || spans_.back().type != type) {
      is_lost_ = true;
      return;
    }
    const std::optional<size_t> first = spans_.back().piece;
    spans_.pop_back();
    end_text();
    if (unplaced_ > 0) --unplaced_;
    const std::string_view rest(done_, text_.end());
    const bool is_open = first && *first < pieces_.size() &&
                         pieces_[*first].kind == Piece::Kind::opening && !tags_.is_keeping();
    const std::string name = is_open ? pieces_[*first].name : "";
    const size_t padding = type == MD_SPAN_CODE && rest.starts_with(' ') ? 1 : 0;
    const std::string_view mark = name == "<" ? ">" : trimmed(name);
    const size_t size = name.ends_with('[')                      ? size_of_link_end(rest)
                        : rest.substr(padding).starts_with(mark) ? padding + mark.size()
                                                                 : 0;
    is_lost_ = is_lost_ || !is_open || gap_.has_value() || size == 0;
    if (is_lost_ || !first) return;
    Piece closing{.kind = Piece::Kind::closing, .raw = rest.substr(0, size), .name = name};
    const std::string_view inside(pieces_[*first].raw.end(), done_);
    done_ += size;
    // The text was the reference's label too.
    if (closing.raw == "]" || closing.raw == "][]")
      closing.moved = file_.keep(fmt::format("][{}]", inside));
    add_piece(pieces_, closing);
    if (type == MD_SPAN_CODE || name == "<" || name.starts_with('$'))
      return merge_pieces(pieces_, *first, Piece::Kind::word);
    if (type == MD_SPAN_IMG && closing.moved.empty()) {
      std::vector<Piece> description(pieces_.begin() + static_cast<ptrdiff_t>(*first) + 1,
                                     pieces_.end() - 1);
      file_.translate_in_place(description, MarkdownEscape(description));
    }
    if (type == MD_SPAN_IMG) merge_pieces(pieces_, *first, Piece::Kind::mark);
  }

  // Plain text comes in bits, and is looked at whole: for footnotes' marks, citations and headings'
  // names.
  void end_text() {
    std::string_view raw = std::exchange(plain_, {});
    if (raw.empty() || tags_.is_keeping()) return;
    if (is_directive(raw)) return add({Piece::Kind::boundary, raw});
    const bool is_row = extensions_.is_in_table(raw.begin());
    for (size_t bar = 0; is_row && (bar = raw.find('|')) != raw.npos; raw.remove_prefix(bar + 1)) {
      add_plain_text(raw.substr(0, bar));
      add({Piece::Kind::boundary, raw.substr(bar, 1)});
    }
    add_plain_text(raw);
  }

  void add_plain_text(std::string_view raw) {
    while (!raw.empty()) {
      size_t start = 0;
      while ((start = raw.find_first_of("[{", start)) != raw.npos &&
             !is_listed(" [^ [@ {# ", raw.substr(start, 2)))
        ++start;
      size_t end = start == raw.npos ? start : raw.find_first_of("]}", start);
      add_text(pieces_, raw.substr(0, end == raw.npos ? end : start), Spacing::collapsed);
      if (end == raw.npos) break;
      end += raw.substr(end).starts_with("]:") && start == 0 ? 2 : 1;
      add_piece(pieces_, {Piece::Kind::mark, raw.substr(start, end - start)});
      raw.remove_prefix(end);
    }
  }

  void take_text(MD_TEXTTYPE type, std::string_view text) {
    if (type == MD_TEXT_BR || type == MD_TEXT_SOFTBR) {
      gap_ = type == MD_TEXT_BR ? Piece::Kind::line_break : Piece::Kind::space;
      return;
    }
    // It has a few texts of its own, such as the space for a line's end in code.
    const std::less<> is_before;
    const std::string_view shadow = extensions_.shadow();
    if (is_before(text.data(), shadow.data() + (done_ - text_.data())) ||
        !is_before(text.data(), shadow.data() + shadow.size()))
      return;
    text = text_.substr(text.data() - shadow.data(), text.size());
    file_.reach(text);
    if (block_ == MD_BLOCK_HTML || block_ == MD_BLOCK_CODE) {
      // Lines with a quotation's marks between them are no one text.
      const bool goes_on = !html_.empty() && is_blank({html_.end(), text.begin()});
      if (block_ == MD_BLOCK_HTML && (goes_on || !has_begun_))
        html_ = goes_on ? spanning(html_, text) : text;
      has_begun_ = true;
    } else if (const std::string_view code = highlighted_code(type, text); !code.empty()) {
      close_gap(text.begin());
      end_text();
      add({Piece::Kind::boundary, text = code});
    } else {
      take_inline(type, text,
                  type == MD_TEXT_NORMAL && std::string_view(done_, text.begin()).ends_with('\\'));
    }
    done_ = text.data() + text.size();
  }

  // All of Jekyll's {% highlight %} block, if one starts with this text.
  std::string_view highlighted_code(MD_TEXTTYPE type, std::string_view text) {
    const std::string_view rest(text.begin(), text_.end());
    if (type != MD_TEXT_NORMAL || !may_highlight_ ||
        !(rest.starts_with("{% highlight ") || rest.starts_with("{%- highlight ")))
      return "";
    const size_t end = rest.find("%}", rest.find("endhighlight"));
    may_highlight_ = end != rest.npos;
    return may_highlight_ ? rest.substr(0, end + 2) : "";
  }

  void take_inline(MD_TEXTTYPE type, std::string_view text, bool is_escaped) {
    const std::string_view raw(text.begin() - (is_escaped ? 1 : 0), text.end());
    close_gap(raw.begin());
    if (type == MD_TEXT_NORMAL && !is_escaped) {
      plain_ = plain_.empty() ? text : spanning(plain_, text);
      return;
    }
    end_text();
    if (type == MD_TEXT_NORMAL || type == MD_TEXT_ENTITY)
      return add({Piece::Kind::text, raw,
                  on_one_line(is_escaped ? std::string(text) : decode_references(text))});
    const std::optional<Tag> tag =
        type == MD_TEXT_HTML && starts_like_tag(text) ? read_tag(text) : std::nullopt;
    if (tag && tag->raw.size() == text.size()) return tags_.add(*tag);
    add({text.starts_with("<!--") && text.ends_with("-->") ? Piece::Kind::mark
                                                           : Piece::Kind::boundary,
         raw});
  }

  Patchwork& file_;
  std::string_view text_;
  MarkdownExtensions extensions_{text_};
  const char* done_ = nullptr;
  std::exception_ptr fault_;
  SentenceSplitter splitter_{""};

  MD_BLOCKTYPE block_ = MD_BLOCK_DOC;
  int depth_ = 0;
  std::vector<Piece> pieces_;
  HtmlTags tags_{file_, pieces_};
  std::string_view html_, plain_;
  std::vector<OpenSpan> spans_;
  size_t unplaced_ = 0;             // of the last spans, whose openings wait for a text
  std::optional<Piece::Kind> gap_;  // if a line has ended since the last piece
  bool has_begun_ = false, is_lost_ = false, may_highlight_ = true;
};

}  // namespace

void read_markdown(Patchwork& file) { MarkdownReader(file).run(); }

}  // namespace regard
