#include "formats/passage.h"

#include <algorithm>

#include "base/fail.h"
#include "base/text_parts.h"
#include "faithful/accelerators.h"
#include "faithful/characters.h"

namespace regard {
namespace {

using PieceKind = Piece::Kind;

constexpr std::string_view kSpaces = " \t\r\n\f\v";

bool is_worded(const Piece& piece) {
  return piece.kind == PieceKind::text && has_letters(piece.text);
}

// Whether a line was only broken to fit a page or a screen.
bool runs_on(std::string_view line, std::string_view next) {
  constexpr int kFullLine = 55;
  line = trimmed(line);
  const WordCase start = case_of_word(first_character(next));
  if (line.empty() || next.empty() || start == WordCase::none) return false;
  if (line.ends_with(',')) return true;
  if (!has_letters(last_character(line))) return false;
  return count_characters(line) >= kFullLine ||
         (start == WordCase::lower && split_words(line).size() >= 3);
}

PieceKind kind_of_spaces(std::string_view spaces, Spacing spacing) {
  if (spacing == Spacing::collapsed || spaces == " ") return PieceKind::space;
  return std::ranges::count(spaces, '\n') == 1 ? PieceKind::line_break : PieceKind::boundary;
}

// A TMX file that is read for its pairs may not be UTF-8, and is refused by its unit.
std::string tidy(std::string text) {
  return is_valid_utf8(text) ? without_invisibles(to_nfc(text)) : std::move(text);
}

}  // namespace

bool has_letters(std::string_view text) {
  return std::ranges::any_of(split_atoms(text), &Atom::has_letters);
}

void add_piece(std::vector<Piece>& pieces, Piece piece) {
  constexpr size_t kMostPieces = 200'000;
  if (pieces.size() == kMostPieces)
    refuse("a paragraph has more than {} parts; split it", kMostPieces);
  pieces.push_back(std::move(piece));
}

void add_text(std::vector<Piece>& pieces, std::string_view raw, Spacing spacing,
              const Recoding& decode) {
  while (!raw.empty()) {
    size_t size = std::min(raw.find_first_not_of(kSpaces), raw.size());
    if (size > 0) {
      add_piece(pieces, {kind_of_spaces(raw.substr(0, size), spacing), raw.substr(0, size)});
    } else {
      // Words with one space between them are one piece.
      while ((size = std::min(raw.find_first_of(kSpaces, size), raw.size())) + 1 < raw.size() &&
             raw[size] == ' ' && kSpaces.find(raw[size + 1]) == raw.npos) {
        ++size;
      }
      const std::string_view words = raw.substr(0, size);
      add_piece(pieces, {PieceKind::text, words,
                         on_one_line(tidy(decode ? decode(words) : std::string(words)))});
    }
    raw.remove_prefix(size);
  }
}

void merge_pieces(std::vector<Piece>& pieces, size_t first, Piece::Kind kind) {
  const std::string_view raw = spanning(pieces[first].raw, pieces.back().raw);
  pieces.resize(first);
  pieces.push_back({kind, raw});
}

Passage::Passage(std::vector<Piece> pieces, Use use) : pieces_(std::move(pieces)) {
  pair_elements();
  decide_line_breaks();
  pair_elements();
  for (size_t first = 0, end = 0; first < pieces_.size(); first = ++end) {
    while (end < pieces_.size() && pieces_[end].kind != PieceKind::boundary) ++end;
    add_segments(first, end);
  }
  pieces_.shrink_to_fit();
  if (use == Use::prose || texts_.size() != 1) return;
  std::string marked = texts_[0];
  if (!take_accelerator(texts_[0]).empty()) label_ = std::move(marked);
}

// A tag that lacks its partner, or would cross another, must stay where it is.
void Passage::pair_elements() {
  partners_.assign(pieces_.size(), 0);
  std::vector<size_t> open;
  const auto give_up = [&] {
    for (const size_t i : open) pieces_[i].kind = PieceKind::boundary;
    open.clear();
  };
  for (size_t i = 0; i < pieces_.size(); ++i) {
    Piece& piece = pieces_[i];
    if (piece.kind == PieceKind::opening) open.push_back(i);
    if (open.size() > kDeepestNesting)
      refuse("the markup is nested more than {} deep; simplify it", kDeepestNesting);
    if (piece.kind == PieceKind::closing) {
      if (open.empty() || pieces_[open.back()].name != piece.name) {
        piece.kind = PieceKind::boundary;
      } else {
        partners_[partners_[i] = open.back()] = i;
        open.pop_back();
      }
    }
    if (piece.kind == PieceKind::boundary) give_up();
  }
  give_up();
}

void Passage::decide_line_breaks() {
  std::string line;
  std::vector<bool> follows_text;  // for each open element
  for (size_t i = 0, next = 0; i < pieces_.size(); ++i) {
    Piece& piece = pieces_[i];
    if (piece.kind == PieceKind::opening) follows_text.push_back(!line.empty());
    if (piece.kind == PieceKind::closing) follows_text.pop_back();
    if (piece.kind == PieceKind::text) line += piece.text;
    if (piece.kind == PieceKind::space && !line.empty()) line += ' ';
    if (piece.kind == PieceKind::boundary) line.clear();
    if (piece.kind != PieceKind::line_break) continue;
    for (next = std::max(next, i + 1);
         next < pieces_.size() && pieces_[next].kind != PieceKind::text;)
      ++next;
    // To cut an element that began in mid-line would cut its sentence twice.
    const bool is_held = !follows_text.empty() && follows_text.back();
    if (!is_held && (next >= pieces_.size() || !runs_on(line, pieces_[next].text)))
      piece.kind = PieceKind::boundary;
    line.clear();
  }
}

// Leaves out the markup at the ends, and parts a menu into its links.
void Passage::add_segments(size_t first, size_t end) {
  const auto is_margin = [&](size_t i) {
    const PieceKind kind = pieces_[i].kind;
    return kind == PieceKind::space || kind == PieceKind::mark || kind == PieceKind::line_break;
  };
  while (first < end) {
    if (is_margin(first)) {
      ++first;
    } else if (is_margin(end - 1)) {
      --end;
    } else if (pieces_[first].kind == PieceKind::opening && partners_[first] == end - 1) {
      ++first;
      --end;
    } else {
      break;
    }
  }
  if (std::none_of(pieces_.data() + first, pieces_.data() + end, is_worded)) return;
  std::vector<size_t> links;
  for (size_t i = first; i < end; ++i) {
    if (is_worded(pieces_[i])) return add_segment(first, end);
    if (pieces_[i].kind != PieceKind::opening || !pieces_[i].is_link) continue;
    links.push_back(i);
    i = partners_[i];
  }
  for (const size_t link : links) add_segments(link + 1, partners_[link]);
}

void Passage::add_segment(size_t first, size_t end) {
  Segment& segment = segments_.emplace_back(Segment{first, end});
  std::string& text = texts_.emplace_back();
  std::string run;  // since the last code
  std::vector<int> open;
  const auto add_code = [&](InlineCode::Kind kind, const Piece& piece) {
    segment.codes.emplace_back(piece, Piece());
    text += InlineCode{kind, static_cast<int>(segment.codes.size())}.text();
  };
  // Text that would be taken for a code must have one.
  const auto end_run = [&] {
    const char* done = run.data();
    for (const auto& found : find_codes(run)) {
      text.append(done, found.second.data() - done);
      add_code(InlineCode::Kind::word,
               {.kind = PieceKind::text, .text = std::string(found.second)});
      done = found.second.data() + found.second.size();
    }
    text += std::string_view(run).substr(done - run.data());
    run.clear();
  };
  bool has_space = false;
  for (size_t i = first; i < end; ++i) {
    const Piece& piece = pieces_[i];
    const bool is_space = piece.kind == PieceKind::space || piece.kind == PieceKind::line_break;
    if (is_space && !has_space) run += ' ';
    has_space = is_space || (has_space && piece.kind != PieceKind::text &&
                             piece.kind != PieceKind::word && piece.kind != PieceKind::mark);
    if (piece.kind == PieceKind::text) run += piece.text;
    if (piece.kind == PieceKind::text || piece.kind == PieceKind::space) continue;
    end_run();
    if (piece.kind == PieceKind::closing) {
      segment.codes[open.back() - 1].second = piece;
      text += InlineCode{InlineCode::Kind::closing, open.back()}.text();
      open.pop_back();
      continue;
    }
    add_code(piece.kind == PieceKind::opening ? InlineCode::Kind::opening
             : piece.kind == PieceKind::word  ? InlineCode::Kind::word
             : piece.kind == PieceKind::mark  ? InlineCode::Kind::mark
                                              : InlineCode::Kind::line_break,
             piece);
    if (piece.kind == PieceKind::opening) open.push_back(static_cast<int>(segment.codes.size()));
  }
  end_run();
}

const Piece& Passage::piece_of(size_t segment, InlineCode code) const {
  const auto& [piece, closing] = segments_[segment].codes.at(code.number - 1);
  return code.kind == InlineCode::Kind::closing ? closing : piece;
}

std::vector<Piece> Passage::arrange(std::span<const std::string> translations) const {
  std::vector<Piece> arranged;
  size_t done = 0;
  for (size_t s = 0; s < segments_.size(); ++s) {
    // A model that has nothing to say must not wipe the text out.
    if (translations[s] == texts_[s] || is_blank(strip_codes(translations[s], true).text)) continue;
    arranged.insert(arranged.end(), pieces_.data() + done, pieces_.data() + segments_[s].first);
    done = segments_[s].end;
    const std::string translation =
        marked_like(label_, with_codes_of(texts_[s], on_one_line(translations[s])));
    std::string_view rest = translation;
    const auto add_new_text = [&](std::string_view text) {
      if (!text.empty()) arranged.push_back({.kind = PieceKind::text, .text = std::string(text)});
    };
    for (const auto& [code, found] : find_codes(translation)) {
      std::string_view before(rest.begin(), found.begin());
      rest = {found.end(), rest.end()};
      if (code.kind == InlineCode::Kind::line_break) {
        if (before.ends_with(' ')) before.remove_suffix(1);
        if (rest.starts_with(' ')) rest.remove_prefix(1);
      }
      add_new_text(before);
      Piece& piece = arranged.emplace_back(piece_of(s, code));
      if (!piece.moved.empty()) piece.raw = piece.moved;
    }
    add_new_text(rest);
  }
  arranged.insert(arranged.end(), pieces_.data() + done, pieces_.data() + pieces_.size());
  return arranged;
}

Passage read_message(std::string_view text) {
  std::vector<Piece> pieces;
  add_text(pieces, text, Spacing::kept);
  return Passage(std::move(pieces), Passage::Use::message);
}

}  // namespace regard
