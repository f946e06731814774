#include "formats/patchwork.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "base/text_parts.h"

namespace regard {

Patchwork::Patchwork(std::string text) : state_(std::make_shared<State>(State{std::move(text)})) {
  const std::string_view first_line = this->text().substr(0, this->text().find('\n'));
  line_end_ = first_line.ends_with('\r') ? "\r\n" : "\n";
}

int64_t Patchwork::line_reached() const {
  return 1 + std::ranges::count(text().substr(0, reached_), '\n');
}

void Patchwork::expect_line_feeds() {
  for (size_t at = 0; (at = text().find('\r', at)) != std::string::npos;) {
    ++at;
    if (at == text().size() || text()[at] == '\n' || text()[at] == '\r') continue;
    reached_ = at;
    refuse("a line ends in a bare CR; save the file with LF or CRLF line ends");
  }
}

int Patchwork::add(Passage passage) {
  constexpr size_t kMostBytes = size_t{400} << 20;
  if (passage.segments().empty()) return -1;
  weight_ += passage.bytes();
  if (weight_ > kMostBytes)
    refuse("the file has too many paragraphs and tags to hold in memory; split it");
  const size_t first = document_.segments.size();
  std::ranges::copy(passage.segments(), std::back_inserter(document_.segments));
  if (!passage.label().empty()) document_.labels.emplace(first, passage.label());
  document_.lines.resize(document_.segments.size(), static_cast<int64_t>(reached_));
  state_->passages.emplace_back(std::move(passage), first);
  return static_cast<int>(state_->passages.size()) - 1;
}

void Patchwork::replace(std::string_view part, Patch patch) {
  state_->replacements.push_back({part, std::move(patch)});
}

void Patchwork::translate_in_place(std::vector<Piece>& pieces, const Recoding& escape) {
  if (pieces.empty()) return;
  const std::string_view part = spanning(pieces.front().raw, pieces.back().raw);
  const auto words = std::ranges::find(pieces, Piece::Kind::text, &Piece::kind);
  reach(words != pieces.end() ? words->raw : part);
  const int passage = add(Passage(std::exchange(pieces, {})));
  if (passage < 0) return;
  replace(part, [=](const Writer& out) { return out.joined(out.pieces(passage), escape); });
}

Document Patchwork::finish() && {
  std::ranges::stable_sort(state_->replacements, {}, [](const Replacement& one) {
    return std::pair(one.part.data(), -std::ssize(one.part));
  });
  // They have been offsets, and mostly rise.
  int64_t offset = 0, line = 1;
  for (int64_t& place : document_.lines) {
    const auto [low, high] = std::minmax(offset, place);
    line += (place < offset ? -1 : 1) * std::ranges::count(text().substr(low, high - low), '\n');
    offset = std::exchange(place, line);
  }
  document_.rebuild = [state = std::move(state_)](std::span<const std::string> translations) {
    return Writer(*state, translations, 0).text(state->text);
  };
  return std::move(document_);
}

std::string Patchwork::Writer::text(std::string_view part) const {
  const std::string_view whole = state_.text;
  const std::less<> is_before;
  if (is_before(part.data(), whole.data()) || is_before(whole.data() + whole.size(), part.data()))
    return std::string(part);
  const std::vector<Replacement>& all = state_.replacements;
  const auto start_of = [](const Replacement& one) { return one.part.begin(); };
  std::string written;
  for (auto next = all.begin() + static_cast<ptrdiff_t>(first_);
       (next = std::ranges::lower_bound(next, all.end(), part.begin(), {}, start_of)) !=
           all.end() &&
       next->part.end() <= part.end();
       ++next) {
    written.append(part.begin(), next->part.begin());
    written += next->patch(Writer(state_, translations_, next - all.begin() + 1));
    part = {next->part.end(), part.end()};
  }
  return written.append(part);
}

std::span<const std::string> Patchwork::Writer::translations_of(int passage) const {
  const auto& [found, first] = state_.passages[passage];
  return translations_.subspan(first, found.segments().size());
}

bool Patchwork::Writer::is_changed(int passage) const {
  return !std::ranges::equal(translations_of(passage), state_.passages[passage].first.segments());
}

std::vector<Piece> Patchwork::Writer::pieces(int passage) const {
  return state_.passages[passage].first.arrange(translations_of(passage));
}

std::string Patchwork::Writer::joined(std::span<const Piece> pieces, const Recoding& escape) const {
  std::string written;
  for (const Piece& piece : pieces)
    written += !piece.raw.empty() ? text(piece.raw) : escape ? escape(piece.text) : piece.text;
  return written;
}

}  // namespace regard
