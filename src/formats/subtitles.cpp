#include <algorithm>
#include <utility>

#include "base/text_parts.h"
#include "documents/sentence_splitter.h"
#include "faithful/characters.h"
#include "formats/cue_sharing.h"
#include "formats/cues.h"
#include "formats/readers.h"
#include "formats/tags.h"

namespace regard {
namespace {

// What one speaker says in one cue, without the dash, the name and the tags around it.
struct Turn {
  std::string_view raw;
  std::vector<Piece> pieces;
  std::string text;
  std::string_view speaker;  // a dash, a name or a voice's tag
  const Cue* cue = nullptr;
  size_t lines = 0;
  bool is_alone = true;  // in its cue
};

// Of a tag or of a style such as {\an8} at the start of `text`, or 0.
size_t size_of_cue_tag(std::string_view text, DocumentFormat format) {
  constexpr size_t kLongestTag = 300;
  text = text.substr(0, kLongestTag);
  if (text.starts_with("{\\")) return text.find('}') + 1;
  const bool is_tag = format == DocumentFormat::vtt
                          ? text.starts_with('<') && !text.starts_with("< ")
                          : starts_like_tag(text);
  return is_tag ? text.find('>') + 1 : 0;
}

void add_cue_text(std::vector<Piece>& pieces, std::string_view raw, DocumentFormat format) {
  const Recoding decode = format == DocumentFormat::vtt ? decode_references : Recoding();
  for (size_t at = 0; (at = raw.find_first_of("<{", at)) != raw.npos;) {
    const std::string_view tag = raw.substr(at, size_of_cue_tag(raw.substr(at), format));
    if (tag.empty()) {
      ++at;
      continue;
    }
    add_text(pieces, raw.substr(0, at), Spacing::collapsed, decode);
    const std::string name = starts_like_tag(tag) ? read_tag(tag).value_or(Tag()).name : "";
    add_piece(pieces, {.kind = name.empty()    ? Piece::Kind::mark
                               : tag[1] == '/' ? Piece::Kind::closing
                                               : Piece::Kind::opening,
                       .raw = tag,
                       .name = name.substr(0, name.find('.'))});
    raw.remove_prefix(std::exchange(at, 0) + tag.size());
  }
  add_text(pieces, raw, Spacing::collapsed, decode);
}

// From the start of a line to the end of its dash, "NAME:" or <v Name>. Empty if it has none.
std::string_view find_speaker(std::string_view line, DocumentFormat format) {
  constexpr size_t kLongestName = 30;
  size_t end = 0, at = 0;
  for (size_t size = 0; (size = size_of_cue_tag(line.substr(at), format)) > 0; at += size) {
    if (line.substr(at).starts_with("<v ") || line.substr(at).starts_with("<v.")) end = at + size;
  }
  for (const std::string_view dash : {"-", "–", "—", ">>", "&gt;&gt;"}) {
    const std::string_view rest = line.substr(at);
    if (rest.starts_with(dash) && !rest.starts_with("--") &&
        as_count(rest.substr(dash.size(), 1)) < 0)
      end = at += dash.size();
  }
  const std::string_view rest = line.substr(at),
                         name = rest.substr(0, rest.substr(0, kLongestName).find(':'));
  const bool is_name =
      name.size() < rest.size() && rest[name.size()] == ':' && name.find('<') == name.npos &&
      split_words(name).size() <= 2 && to_case(name, LetterCase::upper) == name &&
      to_case(name, LetterCase::lower) != name && is_blank(rest.substr(name.size() + 1, 1));
  return line.substr(0, is_name ? at + name.size() + 1 : end);
}

// Leaves out the tags that enclose all of it or lack their partner, and joins <i>a</i> <i>b</i>.
void tidy_tags(std::vector<Piece>& pieces) {
  std::vector<Piece> joined;
  std::vector<std::string_view> open;
  for (size_t i = 0; i < pieces.size(); ++i) {
    const bool closes = pieces[i].kind == Piece::Kind::closing && !open.empty();
    if (closes && i + 2 < pieces.size() && pieces[i + 1].kind == Piece::Kind::space &&
        pieces[i + 2].raw == open.back()) {
      joined.push_back({Piece::Kind::space, spanning(pieces[i].raw, pieces[i + 2].raw)});
      i += 2;
      continue;
    }
    if (pieces[i].kind == Piece::Kind::opening) open.push_back(pieces[i].raw);
    if (closes) open.pop_back();
    joined.push_back(std::move(pieces[i]));
  }
  const auto is_text = [](const Piece& piece) { return piece.kind == Piece::Kind::text; };
  auto first = std::ranges::find_if(joined, is_text);
  auto end = std::find_if(joined.rbegin(), std::make_reverse_iterator(first), is_text).base();
  // Take back the partners of the tags that are among the words.
  int depth = 0, lowest = 0;
  for (auto piece = first; piece != end; ++piece) {
    depth += piece->kind == Piece::Kind::opening ? 1 : piece->kind == Piece::Kind::closing ? -1 : 0;
    lowest = std::min(lowest, depth);
  }
  for (depth -= lowest; depth > 0 && end != joined.end(); ++end)
    depth -= end->kind == Piece::Kind::closing ? 1 : 0;
  while (lowest < 0 && first != joined.begin())
    lowest += (--first)->kind == Piece::Kind::opening ? 1 : 0;
  pieces.assign(first, end);
}

// A song's notes and the brackets around a sound stay as they are.
void leave_out_frame(Turn& turn, DocumentFormat format) {
  std::string_view raw = trimmed(turn.raw);
  for (const auto& [opening, closing] : {std::pair("[", "]"), {"(", ")"}, {"♪", "♪"}, {"♫", "♫"}}) {
    const size_t size = std::string_view(opening).size();
    const bool is_song = size > 1,
               is_framed = raw.starts_with(opening) && raw.find(closing, size) + size == raw.size();
    if ((is_song || is_framed) && raw.starts_with(opening)) raw.remove_prefix(size);
    if ((is_song || is_framed) && raw.ends_with(closing)) raw.remove_suffix(size);
  }
  if (raw.size() == turn.raw.size()) return;
  turn.pieces.clear();
  add_cue_text(turn.pieces, raw, format);
  tidy_tags(turn.pieces);
  if (!turn.pieces.empty()) turn.raw = spanning(turn.pieces.front().raw, turn.pieces.back().raw);
}

std::vector<Turn> find_turns(std::span<const Cue> cues, DocumentFormat format) {
  std::vector<Turn> turns;
  for (const Cue& cue : cues) {
    const size_t first = turns.size();
    for (const std::string_view line : cue.lines) {
      const std::string_view speaker = find_speaker(line, format);
      const bool goes_on = turns.size() > first && speaker.empty() && !line.starts_with("♪") &&
                           std::count(turns.back().raw.end(), line.begin(), '\n') == 1 &&
                           !turns.back().raw.ends_with(']');
      if (!goes_on)
        turns.push_back({.raw = line.substr(speaker.size()), .speaker = speaker, .cue = &cue});
      turns.back().raw = spanning(turns.back().raw, line);
      ++turns.back().lines;
    }
    for (Turn& turn : std::span(turns).subspan(first)) {
      turn.is_alone = turns.size() == first + 1;
      add_cue_text(turn.pieces, turn.raw, format);
      tidy_tags(turn.pieces);
      for (const Piece& piece : turn.pieces)
        turn.text += piece.kind == Piece::Kind::space ? " " : piece.text;
      if (!turn.pieces.empty())
        turn.raw = spanning(turn.pieces.front().raw, turn.pieces.back().raw);
    }
  }
  std::erase_if(turns, [](const Turn& turn) { return !has_letters(turn.text); });
  for (Turn& turn : turns) leave_out_frame(turn, format);
  std::erase_if(turns, [](const Turn& turn) { return turn.pieces.empty(); });
  return turns;
}

// `is_punctuated` if the file mostly ends its sentences with stops, so that the lack of one tells.
bool runs_into(const Turn& turn, const Turn& next, SentenceSplitter& splitter, bool is_punctuated) {
  constexpr double kLongestPause = 3;
  const bool is_same_voice =
      next.speaker == turn.speaker && next.speaker.find("<v") != next.speaker.npos;
  if (next.cue == turn.cue || (!next.speaker.empty() && !is_same_voice) ||
      next.cue->start - turn.cue->end > kLongestPause ||
      is_listed(" ] ) ♪ ", last_character(turn.text)) ||
      is_listed(" [ ( ♪ ", first_character(next.text))) {
    return false;
  }
  const bool starts_small = case_of_word(first_character(next.text)) == WordCase::lower;
  // A title in capitals is not the start of what is said next.
  const auto is_in_capitals = [](const std::string& text) {
    return to_case(text, LetterCase::upper) == text;
  };
  if (!starts_small && is_in_capitals(turn.text) && !is_in_capitals(next.text)) return false;
  if (turn.text.ends_with("…") || turn.text.ends_with("...") || turn.text.ends_with('-'))
    return false;
  return turn.text.ends_with(',') ||
         (!splitter.ends_sentence(turn.text) && (starts_small || is_punctuated));
}

void add_group(Patchwork& file, std::span<const Turn> turns, DocumentFormat format) {
  auto group =
      std::make_shared<TurnGroup>(TurnGroup{.format = format, .line_end = file.line_end()});
  std::vector<Piece> pieces;
  for (const Turn& turn : turns) {
    if (!pieces.empty()) pieces.push_back({Piece::Kind::space, " "});
    pieces.insert(pieces.end(), turn.pieces.begin(), turn.pieces.end());
    group->parts.push_back(turn.raw);
    group->lengths.push_back(count_characters(turn.text));
    group->lines.push_back(turn.is_alone && turn.lines == 1 ? 0 : turn.lines);
  }
  file.reach(turns.front().raw);
  group->passage = file.add(Passage(std::move(pieces)));
  for (size_t t = 0; t < turns.size() && group->passage >= 0; ++t)
    file.replace(turns[t].raw,
                 [group, t](const Patchwork::Writer& out) { return group->write(out, t); });
}

}  // namespace

void read_subtitles(Patchwork& file, DocumentFormat format) {
  constexpr size_t kMostTurns = 6;
  const std::vector<Cue> cues = read_cues(file, format);
  const std::vector<Turn> turns = find_turns(cues, format);
  SentenceSplitter splitter("");
  const auto ended = std::ranges::count_if(
      turns, [](const Turn& turn) { return !has_letters(last_character(turn.text)); });
  const bool is_punctuated = 4 * ended >= std::ssize(turns);
  for (size_t first = 0, end = 1; first < turns.size(); first = end++) {
    while (end < std::min(turns.size(), first + kMostTurns) &&
           runs_into(turns[end - 1], turns[end], splitter, is_punctuated))
      ++end;
    add_group(file, std::span(turns).subspan(first, end - first), format);
  }
}

}  // namespace regard
