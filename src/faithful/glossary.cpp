#include "faithful/glossary.h"

#include <algorithm>

#include "base/fail.h"
#include "base/text_parts.h"
#include "base/wording.h"

namespace regard {
namespace {

constexpr size_t kLongestTermBytes = 1000;

// So that neither spacing nor the kind of apostrophe matters.
std::string spelling_of(const Atom& atom) { return with_plain_marks(atom.text) + ' '; }

std::string spelling_of(std::string_view text) {
  std::string spelling;
  for (const Atom& atom : split_atoms(text)) spelling += spelling_of(atom);
  return spelling;
}

// Whether the text starts or ends inside a span, or would take the place of markup.
bool disturbs(std::string_view text, std::span<const Span> spans) {
  auto span = std::ranges::upper_bound(spans, text.begin(), {},
                                       [](const Span& other) { return other.text.end(); });
  for (; span != spans.end() && span->text.begin() < text.end(); ++span) {
    if (span->text.begin() < text.begin() || span->text.end() > text.end() ||
        span->shape == SpanShape::tag || span->shape == SpanShape::frame) {
      return true;
    }
  }
  return false;
}

}  // namespace

void Glossary::add(std::string_view source, std::string_view target) {
  if (std::max(source.size(), target.size()) > kLongestTermBytes)
    refuse("the term {} is over {} bytes long; whole sentences belong in --memory", excerpt(source),
           kLongestTermBytes);
  const std::string visible = without_invisibles(to_nfc(source));
  std::string written = on_one_line(to_nfc(trimmed(target)));
  if (is_blank(visible) || written.empty()) return;
  std::string key;
  bool needs_case = false;
  for (const Atom& atom : split_atoms(visible)) {
    key += to_case(spelling_of(atom), LetterCase::lower);
    entries_[key];
    needs_case = needs_case || case_of_word(atom.text) == WordCase::upper;
  }
  // "US" is not "us", and a "Bill" that stays "Bill" is no bill.
  needs_case =
      needs_case || (trimmed(visible) == written && case_of_word(visible) == WordCase::initial);
  entries_[key].push_back({spelling_of(visible), std::move(written), needs_case});
}

bool Glossary::has_start(std::string_view key) const {
  return entries_.contains(key) || (weaker_ && weaker_->entries_.contains(key));
}

const Glossary::Entry* Glossary::choose(std::string_view key, std::string_view found) const {
  for (const Glossary* glossary : {this, weaker_.get()}) {
    if (glossary == nullptr || !glossary->entries_.contains(key)) continue;
    const std::vector<Entry>& entries = glossary->entries_.find(key)->second;
    auto chosen = std::ranges::find(entries, spelling_of(found), &Entry::source);
    if (chosen == entries.end()) chosen = std::ranges::find(entries, false, &Entry::needs_case);
    if (chosen == entries.end() && case_of_word(found) == WordCase::upper) chosen = entries.begin();
    if (chosen != entries.end()) return &*chosen;
  }
  return nullptr;
}

std::vector<Glossary::Match> Glossary::find(std::string_view text,
                                            std::span<const Span> spans) const {
  struct Candidate {
    size_t first, end;  // atoms
    Match match;
  };
  const std::vector<Atom> atoms = split_atoms(text);
  std::vector<std::string> keys(atoms.size());
  for (size_t i = 0; i < atoms.size(); ++i)
    keys[i] = to_case(spelling_of(atoms[i]), LetterCase::lower);

  std::vector<Candidate> candidates;
  for (size_t first = 0; first < atoms.size(); ++first) {
    std::string key;
    for (size_t last = first; last < atoms.size(); ++last) {
      key += keys[last];
      if (!has_start(key)) break;
      const std::string_view found = spanning(atoms[first].text, atoms[last].text);
      if (const Entry* entry = choose(key, found); entry != nullptr && !disturbs(found, spans))
        candidates.push_back({first, last + 1, {found, entry->target}});
    }
  }
  std::ranges::stable_sort(candidates, std::greater(), [](const Candidate& candidate) {
    return count_characters(candidate.match.source);
  });
  std::vector<bool> is_taken(atoms.size());
  std::vector<Match> matches;
  for (const auto& [first, end, match] : candidates) {
    const auto from = is_taken.begin() + static_cast<ptrdiff_t>(first);
    const auto to = is_taken.begin() + static_cast<ptrdiff_t>(end);
    if (std::find(from, to, true) != to) continue;
    std::fill(from, to, true);
    matches.push_back(match);
  }
  std::ranges::sort(matches, {}, [](const Match& match) { return match.source.data(); });
  return matches;
}

}  // namespace regard
