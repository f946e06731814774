#include "faithful/masker.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/text_parts.h"
#include "faithful/enclosures.h"
#include "faithful/faults.h"
#include "faithful/source_words.h"

namespace regard {
namespace {

bool starts_small(std::string_view text) {
  for (const Atom& atom : split_atoms(text)) {
    if (!atom.is_mark()) {
      const WordCase first = case_of_word(split_characters(atom.text).front());
      return first == WordCase::lower;
    }
  }
  return false;
}

// Text that would be taken for stand-ins must have one, whatever else is protected.
std::vector<Span> find_false_stand_ins(std::string_view text) {
  std::vector<Span> spans;
  for (size_t at = 0; (at = find_stand_in(text, at)) != text.npos; at += kStandInBytes)
    spans.push_back({text.substr(at, kStandInBytes), SpanKind::symbol});
  return spans;
}

// "$5" and "100m" stay in one piece, unless the network has learnt what becomes of the unit.
void take_in_units(std::vector<Span>& spans, std::string_view text,
                   const Conventions& conventions) {
  constexpr int kLongestUnit = 4;
  constexpr std::string_view kSpacedUnits =
      " m mm cm km g mg kg l ml kB KB MB GB TB Hz kHz W kW V ";
  const auto is_new_sign = [&](std::string_view character) {
    return is_unit_sign(character) && !conventions.characters.contains(character);
  };
  for (size_t i = 0; i < spans.size(); ++i) {
    Span& span = spans[i];
    if (span.shape != SpanShape::number) continue;
    const std::string_view number = span.text;
    const std::string_view before(i > 0 ? spans[i - 1].text.end() : text.begin(), number.begin());
    const std::string_view sign = before.empty() ? before : split_characters(before).back();
    if (is_new_sign(sign)) span.text = spanning(sign, span.text);
    const auto limit = i + 1 < spans.size() ? spans[i + 1].text.begin() : text.end();
    const Atom next = atom_after(span, {text.begin(), limit});
    const bool is_learnt =
        conventions.number_endings.contains(conventions.source_words.key_of(next.text));
    const bool is_unit = case_of_word(next.text) != WordCase::none
                             ? count_characters(next.text) <= kLongestUnit && !is_learnt
                             : is_new_sign(next.text);
    if ((is_listed(kSpacedUnits, next.text) && !is_learnt) ||
        (is_unit && next.text.begin() == number.end()))
      span.text = spanning(span.text, next.text);
    const std::string_view rest(span.text.end(), limit);
    if (span.text.ends_with("°") && (rest.starts_with('C') || rest.starts_with('F')))
      span.text = spanning(span.text, rest.substr(0, 1));
    if (span.text.size() > number.size()) span.kind = SpanKind::code;
  }
}

// As an output is to have a span of `text` that is no term.
std::string written_form(const Span& span, std::string_view text, const Conventions& conventions) {
  if (span.shape == SpanShape::quotation_mark && !conventions.quotation_marks.empty())
    return conventions.quotation_marks[span.kind == SpanKind::opening_tag ? 0 : 1];
  if (span.shape != SpanShape::number) return std::string(span.text);
  std::string_view before(text.begin(), span.text.begin());
  if (before.ends_with(' ')) before.remove_suffix(1);
  const std::string_view word = before.substr(before.rfind(' ') + 1);
  return conventions.numbers.write(
      span.text, case_of_word(word) > WordCase::lower || word.starts_with("versi"));
}

// Elements stay nested, and what takes its meaning from its order keeps that.
void set_order(std::span<const Span> spans, std::vector<MaskedSpan>& masked) {
  const std::vector<int> partners = pair_tags(spans);
  int last_positional = -1, last_symbol = -1, last_tag = -1;
  std::vector<int> open{-1};
  for (int i = 0; i < std::ssize(spans); ++i) {
    MaskedSpan& span = masked[i];
    if (spans[i].is_positional()) span.after = std::exchange(last_positional, i);
    if (span.kind == SpanKind::symbol) span.after = std::exchange(last_symbol, i);
    span.is_tag = spans[i].shape == SpanShape::tag || spans[i].shape == SpanShape::frame ||
                  span.is_quotation_mark;
    const bool is_in_list = i > 0 && !masked[i - 1].is_tag &&
                            trimmed({spans[i - 1].text.end(), spans[i].text.begin()}) == ",";
    if (is_in_list && !span.is_tag && span.after < 0) span.after = i - 1;
    if (!span.is_tag) continue;
    span.partner = partners[i];
    if (span.partner >= 0 && span.partner < i) open.pop_back();
    span.parent = open.back();
    if (span.partner > i) open.push_back(i);
    if (span.partner >= 0) continue;
    // A loose tag encloses nothing, and follows the one before it in its element.
    span.kind = SpanKind::code;
    if (last_tag >= 0 && masked[last_tag].parent == span.parent) span.after = last_tag;
    last_tag = i;
  }
}

// Whether there is a letter, or digits that the network is meant to rewrite.
bool needs_translating(std::string_view text, const Conventions& conventions) {
  const bool rewrites_numbers = conventions.changed_classes.contains("number") ||
                                conventions.changed_classes.contains("time or date");
  return std::ranges::any_of(split_atoms(text), [&](const Atom& atom) {
    return atom.has_letters() || (rewrites_numbers && !atom.is_mark());
  });
}

// Gives `masked` its text, and its spans their spacing. Returns whether the sentence starts small.
bool write_with_stand_ins(MaskedText& masked, std::string_view text, std::span<const Span> spans,
                          const SourceWords& words, const Conventions& conventions) {
  std::optional<bool> is_small;
  const char* end = text.data();
  for (int i = 0; i <= std::ssize(spans); ++i) {
    const bool is_last = i == std::ssize(spans);
    const std::string_view gap(end, is_last ? text.data() + text.size() : spans[i].text.data());
    const std::vector<Atom> atoms = split_atoms(gap);
    masked.text += words.plain(gap);
    masked.has_text = masked.has_text || needs_translating(gap, conventions);
    if (!is_small && !std::ranges::all_of(atoms, &Atom::is_mark)) is_small = starts_small(gap);
    const bool is_joint = gap.empty() && i > 0 && !is_last;
    if (i > 0) {
      masked.spans[i - 1].has_capital_after = masked.spans[i - 1].kind == SpanKind::opening_tag &&
                                              !atoms.empty() &&
                                              case_of_word(atoms[0].text) == WordCase::initial &&
                                              starts_small(words.plain(atoms[0].text));
      masked.spans[i - 1].has_space_after =
          !gap.empty() && (atoms.empty() || atoms[0].text.data() > end);
      masked.spans[i - 1].touches_after =
          is_joint || (!atoms.empty() && atoms[0].text.data() == end && atoms[0].needs_space());
    }
    if (is_last) break;

    MaskedSpan& span = masked.spans[i];
    span.touches_before = is_joint || (!atoms.empty() && atoms.back().text.end() == gap.end() &&
                                       atoms.back().needs_space());
    const bool is_words = span.kind <= SpanKind::word || span.kind == SpanKind::term;
    if (!is_small && !span.is_tag && span.kind != SpanKind::symbol)
      is_small = is_words && starts_small(span.given);
    masked.text += masked.stand_in(i);
    if (span.kind == SpanKind::term && masked.shows_terms)
      masked.text += words.plain(spans[i].text) + StandIn{i, SpanKind::term_end}.text();
    end = spans[i].text.data() + spans[i].text.size();
  }
  return is_small.value_or(true);
}

// Where `wanted` starts a word of the target and overlaps nothing that is `taken`. A name may go on
// with an ending.
std::string_view find_word(std::string_view wanted, bool is_name, std::span<const Atom> atoms,
                           std::string_view target, const std::vector<bool>& is_taken) {
  std::string_view with_ending;
  for (auto atom = atoms.begin(); atom != atoms.end(); ++atom) {
    const size_t start = atom->text.data() - target.data();
    const std::string_view found = target.substr(start, wanted.size());
    if (found != wanted || is_taken[start] || is_taken[start + found.size() - 1]) continue;
    const auto last = std::find_if(
        atom, atoms.end(), [&](const Atom& other) { return other.text.end() >= found.end(); });
    const ptrdiff_t ending = last->text.end() - found.end();
    if (ending == 0) return found;
    if (is_name && ending <= 3 && with_ending.empty()) with_ending = found;
  }
  return with_ending;
}

}  // namespace

Masker::Masker(Conventions conventions)
    : conventions_(std::make_shared<Conventions>(std::move(conventions))),
      finder_(conventions_->patterns) {}

Masker Masker::with_patterns(std::span<const std::string> patterns) const {
  std::vector<std::string> all = conventions_->patterns;
  all.insert(all.end(), patterns.begin(), patterns.end());
  Masker wider = *this;
  wider.finder_ = SpanFinder(all);
  return wider;
}

MaskedText Masker::mask(std::string_view source, const MaskOptions& options) const {
  return mask(source, options, std::nullopt);
}

MaskedText Masker::mask_shared(std::string_view source, std::string_view target) const {
  return mask(source, {}, without_invisibles(target));
}

MaskedText Masker::mask(std::string_view source, const MaskOptions& options,
                        std::optional<std::string_view> target) const {
  const Conventions& conventions = *conventions_;
  const std::string visible = without_invisibles(to_nfc(source));
  std::string_view text = trimmed(visible);
  std::vector<Span> found = finder_.find(text);
  // No word was learnt from these, so "apos" would pass for an unknown one, and be kept.
  std::vector<Span> wordless = found;
  std::erase_if(wordless, [&](const Span& span) {
    if (span.shape == SpanShape::entity) return false;
    return span.shape == SpanShape::number || !conventions.changed_texts.contains(span.text);
  });
  std::erase_if(found, [&](const Span& span) {
    if (!options.protects) return true;
    return conventions.is_changed(span, text) && !(options.is_strict && conventions.word_for(span));
  });
  if (options.protects && !conventions.source_words.empty()) {
    take_in_units(found, text, conventions);
    add_where_free(found, find_enclosures(text, found,
                                          !conventions.changed_classes.contains("quotation mark")));
  }
  add_where_free(found, find_false_stand_ins(text));
  std::vector<Span> taken = found;
  add_where_free(taken, wordless);
  const SourceWords words(text, taken, conventions);

  std::vector<Span> spans;
  std::map<const char*, std::string> terms;
  const std::string& language = conventions.target_words.language();
  const bool is_in_capitals = words.is_in_capitals() && conventions.keeps_capitals;
  if (options.glossary != nullptr) {
    for (const auto& [term, translation] : options.glossary->find(text, found)) {
      if (find_stand_in(term) != term.npos) continue;
      spans.push_back({term, SpanKind::term});
      terms[term.data()] = translation;
    }
  }
  add_where_free(spans, found);
  if (options.protects) add_where_free(spans, words.find_spans(options.is_strict));
  const size_t others = spans.size();
  if (options.protects) {
    std::vector<Span> rare;
    for (const auto& [word, translation] : words.find_rare_words()) {
      if (is_in_span(word.text, spans)) continue;
      rare.push_back(word);
      terms[word.text.data()] = word.kind == SpanKind::name && is_in_capitals
                                    ? to_case(translation, LetterCase::upper, language)
                                    : translation;
    }
    add_where_free(spans, rare);
  }

  MaskedText masked{.language = language,
                    .words = words.words(),
                    .unknown_words = words.unknown_words(),
                    .rare_words = static_cast<int>(spans.size() - others),
                    .was_cut = spans.size() > kMostStandIns,
                    .shows_terms = options.shows_terms && !options.is_strict,
                    .is_strict = options.is_strict};
  if (masked.was_cut) {
    text = {text.begin(), spans[kMostStandIns].text.begin()};
    spans.resize(kMostStandIns);
  }
  for (const Span& span : spans) {
    masked.spans.push_back({.kind = span.kind,
                            .given = std::string(span.text),
                            .written = terms.contains(span.text.data())
                                           ? terms[span.text.data()]
                                           : written_form(span, text, conventions),
                            .is_quotation_mark = span.shape == SpanShape::quotation_mark});
  }
  if (target) {
    const std::vector<std::string_view> places = locate(masked.spans, *target);
    for (size_t i = spans.size(); i-- > 0;) {
      if (!places[i].empty() || find_stand_in(spans[i].text) != text.npos) continue;
      spans.erase(spans.begin() + static_cast<ptrdiff_t>(i));
      masked.spans.erase(masked.spans.begin() + static_cast<ptrdiff_t>(i));
    }
  }
  set_order(spans, masked.spans);

  const bool is_small = write_with_stand_ins(masked, text, spans, words, conventions);
  if (is_in_capitals) {
    masked.capitals = Capitals::all;
  } else if (conventions.capitalizes && !is_small) {
    masked.capitals = Capitals::first;
  }
  return masked;
}

std::vector<std::string_view> Masker::locate(std::span<const MaskedSpan> spans,
                                             std::string_view target) const {
  std::vector<std::string_view> places(spans.size());
  if (spans.empty()) return places;
  const std::vector<Span> found = finder_.find(target);
  std::vector<Span> wanted;
  wanted.reserve(spans.size());
  for (const MaskedSpan& span : spans) wanted.push_back({span.written, span.kind});
  const std::vector<int> matches = match_spans(wanted, found);
  std::vector<bool> is_taken(target.size());
  const auto take = [&](std::string_view part) {
    if (!part.empty())
      std::fill_n(is_taken.begin() + (part.data() - target.data()), part.size(), true);
    return part;
  };
  const bool has_quotation = std::ranges::any_of(spans, &MaskedSpan::is_quotation_mark);
  const auto marks =
      has_quotation ? find_quotation_marks(target, found) : std::vector<std::string_view>();
  for (size_t i = 0, mark = 0; i < spans.size(); ++i) {
    if (matches[i] >= 0) places[i] = take(found[matches[i]].text);
    if (spans[i].is_quotation_mark && mark < marks.size()) places[i] = take(marks[mark++]);
  }
  // What stands beside a span in the target may have hidden it from the patterns.
  constexpr size_t kMostSteps = 1'000'000;
  const std::vector<Atom> atoms = split_atoms(target);
  for (size_t i = 0; i < std::min(spans.size(), kMostSteps / (atoms.size() + 1)); ++i) {
    if (matches[i] >= 0 || spans[i].kind == SpanKind::number || spans[i].is_quotation_mark)
      continue;
    places[i] =
        take(find_word(spans[i].written, spans[i].kind == SpanKind::name, atoms, target, is_taken));
  }
  return places;
}

MaskedText Masker::mask_target(std::string_view given, const MaskedText& source) const {
  const std::string target = to_nfc(given);
  const WordList& words = conventions_->target_words;
  const std::vector<std::string_view> places = locate(source.spans, target);
  std::map<const char*, int> in_order;
  MaskedText masked{
      .spans = source.spans, .capitals = source.capitals, .language = source.language};
  for (int i = 0; i < std::ssize(places); ++i) {
    masked.spans[i].given = places[i];
    if (!places[i].empty()) in_order[places[i].data()] = i;
  }
  in_order[target.data() + target.size()] = -1;

  bool is_first = source.capitals != Capitals::none;
  const char* end = target.data();
  for (const auto& [start, index] : in_order) {
    if (start < end) continue;
    for (const Atom& atom : split_atoms({end, start})) {
      masked.text.append(end, atom.text.data() - end);
      const WordCase shape = case_of_word(atom.text);
      const bool is_raised = (is_first && shape == WordCase::initial && !words.empty()) ||
                             (source.capitals == Capitals::all && shape != WordCase::none &&
                              atom.text == to_case(atom.text, LetterCase::upper, words.language()));
      const std::string key = is_raised ? words.key_of(atom.text) : std::string(atom.text);
      const std::optional<KnownWord> known = is_raised ? words.find(key) : std::nullopt;
      // Only what the capital will give back.
      const bool is_safe = source.capitals == Capitals::all ||
                           with_capital(known ? known->form : key, words.language()) == atom.text;
      masked.text += !is_raised || !is_safe ? atom.text : known ? known->form : key;
      is_first = is_first && atom.is_mark();
      end = atom.text.data() + atom.text.size();
    }
    masked.text.append(end, start);
    if (index < 0) break;
    const MaskedSpan& span = source.spans[index];
    masked.text += source.stand_in(index);
    is_first = is_first && (span.is_tag || span.kind == SpanKind::symbol);
    end = start + places[index].size();
  }
  return masked;
}

std::string with_terms_alone(std::string_view text, const MaskedText& masked) {
  std::string written;
  for (const MaskedSpan& span : masked.spans) {
    const size_t start = text.find(span.given);
    if (start == text.npos) break;
    const bool is_first = written.empty() && masked.capitals == Capitals::first;
    written += text.substr(0, start);
    written += span.kind == SpanKind::name   ? span.written
               : span.kind != SpanKind::term ? span.given
               : masked.capitals == Capitals::all
                   ? to_case(span.written, LetterCase::upper, masked.language)
               : is_first ? with_capital(span.written, masked.language)
                          : span.written;
    text.remove_prefix(start + span.given.size());
  }
  return written.append(text);
}

}  // namespace regard
