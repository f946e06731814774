#include "formats/cue_sharing.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/text_parts.h"
#include "faithful/characters.h"
#include "formats/tags.h"

namespace regard {
namespace {

// A translation, in the words between which a line or a cue may end.
struct CueWord {
  std::vector<Piece> pieces;
  int length = 0;
  bool has_space = false;  // before it
  bool ends_clause = false;
};

std::vector<CueWord> split_cue_words(std::span<const Piece> pieces) {
  std::vector<CueWord> words(1);
  std::vector<Piece> openings;  // which go with the next word
  bool has_space = false;
  for (const Piece& piece : pieces) {
    if (piece.kind == Piece::Kind::opening) openings.push_back(piece);
    if (piece.kind == Piece::Kind::space) has_space = true;
    if (piece.kind != Piece::Kind::text) {
      if (piece.kind > Piece::Kind::opening)
        (openings.empty() ? words.back().pieces : openings).push_back(piece);
      continue;
    }
    const char* end = piece.text.data();
    for (const Atom& atom : split_atoms(piece.text)) {
      const std::string_view gap(end, atom.text.data() - end);
      has_space = has_space || !gap.empty();
      // French has a space before some marks.
      const bool clings = is_listed(" ! ? : ; » ", atom.text) || (!gap.empty() && gap != " ");
      if (words.back().length > 0 && !clings &&
          (has_space || atom.kind == Atom::Kind::unspaced_letter)) {
        words.push_back({.has_space = has_space});
      } else if (has_space && words.back().length > 0) {
        words.back().pieces.push_back(
            {.kind = Piece::Kind::text, .text = gap.empty() ? " " : std::string(gap)});
      }
      CueWord& word = words.back();
      std::ranges::move(std::exchange(openings, {}), std::back_inserter(word.pieces));
      word.pieces.push_back({.kind = Piece::Kind::text, .text = std::string(atom.text)});
      word.length += count_characters(atom.text) + (std::exchange(has_space, false) ? 1 : 0);
      word.ends_clause = is_listed(" , . ; : ! ? … ， 。 、 ！ ？ ", atom.text);
      end = atom.text.data() + atom.text.size();
    }
    has_space = has_space || end < piece.text.data() + piece.text.size();
  }
  std::ranges::move(openings, std::back_inserter(words.back().pieces));
  return words;
}

// Where each share ends: near its part of the length, and after a clause if one ends near there.
// Each has a word, as long as there are enough.
std::vector<size_t> find_cuts(std::span<const CueWord> words, std::span<const int> shares) {
  constexpr double kClauseBonus = 0.3;  // of an even share
  std::vector<double> lengths{0};
  for (const CueWord& word : words) lengths.push_back(lengths.back() + word.length);
  const double whole = std::accumulate(shares.begin(), shares.end(), 0.0);
  std::vector<size_t> cuts;
  double due = 0;
  for (size_t s = 0, last = 0; s + 1 < shares.size(); ++s) {
    due += shares[s] * lengths.back() / whole;
    const auto cost = [&](size_t cut) {
      return std::abs(lengths[cut] - due) -
             (words[cut - 1].ends_clause
                  ? kClauseBonus * lengths.back() / static_cast<double>(shares.size())
                  : 0);
    };
    size_t best = std::min(last + 1, words.size());
    for (size_t cut = best + 1; cut + shares.size() - s - 1 <= words.size(); ++cut)
      best = cost(cut) < cost(best) ? cut : best;
    cuts.push_back(last = best);
  }
  cuts.push_back(words.size());
  return cuts;
}

}  // namespace

std::string TurnGroup::write(const Patchwork::Writer& out, size_t turn) const {
  constexpr int kLongestLine = 42;
  if (!out.is_changed(passage)) return std::string(parts[turn]);
  const std::vector<CueWord> words = split_cue_words(out.pieces(passage));
  const std::vector<size_t> cuts = find_cuts(words, lengths);
  // With too few words, the last stays on the screen.
  const size_t end = cuts[turn], first = std::min(turn > 0 ? cuts[turn - 1] : 0, end - 1);
  const std::span<const CueWord> own = std::span(words).subspan(first, end - first);
  const int length = std::accumulate(
      own.begin(), own.end(), 0, [](int sum, const CueWord& word) { return sum + word.length; });
  const size_t count = lines[turn] > 0 ? lines[turn] : length > kLongestLine ? 2 : 1;
  const std::vector<size_t> line_ends = find_cuts(own, std::vector<int>(count, 1));

  std::vector<Piece> pieces, open;
  for (size_t w = 0; w < end; ++w) {
    if (w == first) pieces = open;
    if (w > first) {
      const bool ends_line = std::ranges::count(line_ends, w - first) > 0;
      pieces.push_back({Piece::Kind::space, ends_line ? line_end : words[w].has_space ? " " : ""});
    }
    for (const Piece& piece : words[w].pieces) {
      if (piece.kind == Piece::Kind::opening) open.push_back(piece);
      if (piece.kind == Piece::Kind::closing && !open.empty()) open.pop_back();
      if (w >= first) pieces.push_back(piece);
    }
  }
  std::string text = out.joined(pieces, format == DocumentFormat::vtt ? escape_text : Recoding());
  for (; !open.empty(); open.pop_back()) text += fmt::format("</{}>", open.back().name);
  // An arrow could make a line into a cue's times.
  for (size_t at = 0; (at = text.find("-->", at)) != text.npos;) text.replace(at, 3, "→");
  return text;
}

}  // namespace regard
