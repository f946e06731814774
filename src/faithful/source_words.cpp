#include "faithful/source_words.h"

#include <algorithm>

#include "base/text_parts.h"
#include "documents/abbreviations.h"

namespace regard {
namespace {

bool is_bracket(const Atom& atom) {
  return atom.text.size() == 1 && atom.text.find_first_of("()[]") == 0;
}

// The mark that closes the sentence says as much.
bool is_inverted_mark(std::string_view text) { return text == "¿" || text == "¡"; }

}  // namespace

SourceWords::SourceWords(std::string_view text, std::span<const Span> spans,
                         const Conventions& conventions)
    : conventions_(conventions), atoms_(split_atoms(text)), words_(atoms_.size()) {
  auto span = spans.begin();
  for (size_t i = 0; i < atoms_.size(); ++i) {
    const std::string_view atom = atoms_[i].text;
    while (span != spans.end() && span->text.end() <= atom.begin()) ++span;
    Word& word = words_[i];
    word.is_free = span == spans.end() || atom.end() <= span->text.begin();
    if (!word.is_free || !atoms_[i].is_word()) continue;
    word.shape = case_of_word(atom);
    word.key = conventions.source_words.key_of(atom);
    word.known = conventions.source_words.find(word.key);
    if (i >= 2 && atoms_[i - 1].text == "." && words_[i - 2].shape == WordCase::initial) {
      const bool may_be_name = !word.known || word.known->is_rare || count_characters(atom) == 1;
      word.follows_title =
          count_characters(atoms_[i - 2].text) == 1
              ? may_be_name
              : is_common_abbreviation(spanning(atoms_[i - 2].text, atoms_[i - 1].text));
    }
    word.is_first = !word.follows_title && begins_sentence(atoms_, i);
    has_small_words_ = has_small_words_ || word.shape == WordCase::lower;
  }
  style_ = find_style();
}

// Names and acronyms alone make no title: there must be words that are usually small.
SourceWords::Style SourceWords::find_style() const {
  const bool knows_words = !conventions_.source_words.empty();
  int raised = 0, shouted = 0, small = 0, long_small = 0, mixed = 0;
  for (size_t i = 0; i < words_.size(); ++i) {
    const Word& word = words_[i];
    if (word.shape == WordCase::none) continue;
    const int letters = count_characters(atoms_[i].text);
    const WordCase usual = word.known    ? case_of_word(word.known->form)
                           : knows_words ? word.shape
                                         : WordCase::lower;
    if (word.shape == WordCase::upper) {
      shouted += usual != WordCase::upper ? 1 : 0;
    } else if (word.shape == WordCase::mixed) {
      ++mixed;
    } else if (word.shape == WordCase::lower || letters > 1) {
      ++small;
    }
    long_small += word.shape == WordCase::lower && letters >= 4 ? 1 : 0;
    raised += word.shape == WordCase::initial && usual == WordCase::lower && !word.is_first ? 1 : 0;
  }
  if (small == 0 && shouted > mixed) return Style::capitals;
  return long_small == 0 && raised >= 2 ? Style::title : Style::plain;
}

std::optional<KnownWord> SourceWords::relative_of(const Word& word) const {
  // Many a short name looks like a word, and here no capital tells them apart.
  const bool may_be_name = word.shape > WordCase::lower && hides_case(word);
  const std::optional<KnownWord> relative =
      conventions_.source_words.find_relative(word.key, kShortestStem + (may_be_name ? 1 : 0));
  return relative && may_be_name && relative->key.size() > word.key.size() + 1 ? std::nullopt
                                                                               : relative;
}

bool SourceWords::is_strange(std::string_view characters) const {
  return std::ranges::any_of(split_characters(characters), [&](std::string_view character) {
    return !conventions_.characters.contains(character);
  });
}

bool SourceWords::is_raised(const Word& word) const {
  return !hides_case(word) && word.shape == WordCase::initial && word.key.size() > 1 &&
         word.known && word.known->form == word.key;
}

std::optional<SpanKind> SourceWords::kind_of(size_t atom) const {
  const Word& word = words_[atom];
  if (!word.is_free || atoms_[atom].kind == Atom::Kind::digits) return std::nullopt;
  if (!atoms_[atom].is_word()) {
    // A network that writes "..." a dot at a time does not know when to stop.
    const auto is_same = [&](size_t other) {
      return other < atoms_.size() && words_[other].is_free &&
             atoms_[other].text == atoms_[atom].text &&
             atoms_[std::min(atom, other)].touches(atoms_[std::max(atom, other)]);
    };
    const bool may_run =
        atoms_[atom].text.size() == 1 && atoms_[atom].text.find_first_of(".!?-=*_~") == 0;
    if (may_run && (is_same(atom - 1) || is_same(atom + 1))) return SpanKind::symbol;
    if (!is_strange(with_plain_marks(atoms_[atom].text)) || is_inverted_mark(atoms_[atom].text))
      return std::nullopt;
    return atoms_[atom].is_mark() ? SpanKind::symbol : SpanKind::word;
  }
  const bool is_small = word.shape <= WordCase::lower;
  const SpanKind kind = is_small ? SpanKind::word : SpanKind::name;
  if (word.known) {
    const bool is_name = is_raised(word) && conventions_.keeps_wordlike_names &&
                         (word.follows_title || (word.known->is_rare && has_small_words_));
    const bool is_rare_name = word.known->is_rare && word.known->translation.empty() && !is_small &&
                              word.known->form != word.key && conventions_.keeps_wordlike_names;
    return word.known->passes || is_name || is_rare_name ? std::optional(kind) : std::nullopt;
  }
  if (is_strange(word.key)) return kind;
  if (!conventions_.keeps_names) return std::nullopt;
  const bool shows_name = !is_small && !hides_case(word);
  const bool is_kept = word.shape == WordCase::mixed ||
                       (shows_name && conventions_.keeps_wordlike_names) || !relative_of(word);
  return is_kept ? std::optional(kind) : std::nullopt;
}

// Past what may stand between two parts of a name: a hyphen, an initial, an O' or a "van".
size_t SourceWords::next_part_of_name(size_t atom) const {
  constexpr std::string_view kParticles = " van von de del di da du bin ibn al ter ";
  const auto text = [&](size_t i) {
    return i < atoms_.size() && words_[i].is_free ? with_plain_marks(atoms_[i].text) : "";
  };
  size_t next = atom + 1;
  if (next + 1 >= atoms_.size()) return next;
  if (text(next) == "-" || text(next) == "'")
    return atoms_[atom].touches(atoms_[next]) && atoms_[next].touches(atoms_[next + 1]) ? next + 1
                                                                                        : next;
  if (text(next) == "." && words_[next + 1].follows_title) ++next;
  constexpr size_t kMostAtoms = 10;
  while (next + 1 < std::min(atoms_.size(), atom + kMostAtoms) &&
         words_[next].shape == WordCase::initial && count_characters(text(next)) == 1 &&
         (text(next + 1) == "." || text(next + 1) == "'") &&
         atoms_[next].touches(atoms_[next + 1])) {
    next += 2;
  }
  return is_listed(kParticles, text(next)) ? next + 1 : next;
}

// A surname is often a word too, as in "Maria Baker".
size_t SourceWords::end_of_name(size_t atom) const {
  for (size_t next = 0; (next = next_part_of_name(atom)) < atoms_.size(); atom = next) {
    const bool is_joined = atoms_[next - 1].text == "-" && !words_[next].key.empty() &&
                           (words_[next].key.size() <= 2 || kind_of(next) == SpanKind::word) &&
                           next == atom + 2;
    if (!is_joined && !is_raised(words_[next]) && kind_of(next) != SpanKind::name) break;
  }
  return atom;
}

// Whether what might have been a word is the start of the name that follows it.
bool SourceWords::leads_name(size_t atom) const {
  const Word& word = words_[atom];
  if (style_ != Style::plain || word.shape != WordCase::initial ||
      !conventions_.keeps_wordlike_names)
    return false;
  const size_t next = next_part_of_name(atom);
  if (next >= atoms_.size()) return false;
  const bool is_name = kind_of(next) == SpanKind::name;
  const std::string mark = with_plain_marks(atoms_[atom + 1].text);
  // As in "O'Neill" and "J. Ng", but not in "L'Afrique".
  if (count_characters(word.key) == 1)
    return (mark == "." && is_name) || (word.key == "o" && mark == "'" && end_of_name(atom) > atom);
  if (!word.known) return has_small_words_ ? end_of_name(atom) > atom : is_name;
  // As in "Jean-Luc", "New Zorbel", and a "Dr." that the network has hardly seen.
  return is_name && (mark == "-" || word.known->is_rare || (has_small_words_ && is_raised(word)));
}

std::vector<Span> SourceWords::find_spans(bool is_strict) const {
  std::vector<Span> spans;
  for (size_t i = 0; i < atoms_.size() && !conventions_.characters.empty(); ++i) {
    std::optional<SpanKind> kind = kind_of(i);
    const Word& word = words_[i];
    if (!kind && leads_name(i)) kind = SpanKind::name;
    const bool is_guess = !word.key.empty() &&
                          (!word.known || (word.known->is_rare && word.known->translation.empty()));
    if (!kind && is_strict && is_guess && (conventions_.keeps_names || !word.known))
      kind = SpanKind::word;
    if (!kind) continue;
    const size_t first = i;
    if (is_bracket(atoms_[i])) {
      const bool opens = atoms_[i].text == "(" || atoms_[i].text == "[";
      spans.push_back(
          {atoms_[i].text, opens ? SpanKind::opening_tag : SpanKind::closing_tag, SpanShape::tag});
      continue;
    }
    if (kind == SpanKind::name) i = end_of_name(i);
    // As in "isn't".
    if (kind == SpanKind::word && atoms_[i].is_word() && next_part_of_name(i) == i + 2 &&
        with_plain_marks(atoms_[i + 1].text) == "'" && !words_[i + 2].key.empty() &&
        words_[i + 2].key.size() <= 2) {
      i += 2;
    }
    while (kind != SpanKind::name && i + 1 < atoms_.size() && kind_of(i + 1) == kind &&
           !is_bracket(atoms_[i + 1]) && atoms_[i].touches(atoms_[i + 1])) {
      ++i;
    }
    spans.push_back({spanning(atoms_[first].text, atoms_[i].text), *kind});
  }
  return spans;
}

std::vector<std::pair<Span, std::string_view>> SourceWords::find_rare_words() const {
  std::vector<std::pair<Span, std::string_view>> matches;
  for (size_t i = 0; i < atoms_.size(); ++i) {
    const std::optional<KnownWord>& known = words_[i].known;
    if (!known || !known->is_rare || known->translation.empty()) continue;
    // A name takes other words around it than a noun does: "l'Afrique" is not "the Africa".
    const bool is_name = !known->has_two_cases && case_of_word(known->form) == WordCase::initial &&
                         case_of_word(known->translation) == WordCase::initial;
    matches.emplace_back(Span{atoms_[i].text, is_name ? SpanKind::name : SpanKind::term},
                         known->translation);
  }
  return matches;
}

std::string SourceWords::usual_form(size_t atom) const {
  const Word& word = words_[atom];
  const std::string_view typed = atoms_[atom].text;
  if (is_inverted_mark(typed) && !conventions_.characters.empty() && is_strange(typed)) return "";
  if (word.shape == WordCase::none) return with_plain_marks(typed);
  if (word.known) {
    const bool tells =
        word.known->has_two_cases && (word.shape == WordCase::lower || !hides_case(word));
    return std::string(tells ? typed : word.known->form);
  }
  if (word.shape == WordCase::lower) return word.key;
  const std::string capitalized = with_capital(word.key, conventions_.source_words.language());
  // A model with no list of words learnt from text as it was typed.
  if (conventions_.source_words.empty())
    return style_ == Style::plain ? std::string(typed) : word.is_first ? capitalized : word.key;
  if (!hides_case(word)) return std::string(typed);
  const std::optional<KnownWord> relative = relative_of(word);
  return relative && relative->form == relative->key ? word.key : capitalized;
}

std::string SourceWords::plain(std::string_view part) const {
  std::string text;
  const char* end = part.data();
  auto atom = std::ranges::upper_bound(atoms_, part.begin(), {},
                                       [](const Atom& other) { return other.text.end(); });
  for (; atom != atoms_.end() && atom->text.begin() < part.end(); ++atom) {
    // A user's pattern may end inside a word.
    const std::string_view inside(std::max(atom->text.begin(), part.begin()),
                                  std::min(atom->text.end(), part.end()));
    if (inside.data() > end) text += ' ';
    text += inside.size() == atom->text.size() ? usual_form(atom - atoms_.begin())
                                               : std::string(inside);
    end = inside.data() + inside.size();
  }
  return end < part.data() + part.size() ? text + ' ' : text;
}

int SourceWords::words() const {
  int count = 0;
  for (size_t i = 0; i < atoms_.size(); ++i)
    count += words_[i].is_free && atoms_[i].has_letters() ? 1 : 0;
  return count;
}

// A name is no fault, unless there is nothing else.
int SourceWords::unknown_words() const {
  int count = 0;
  for (size_t i = 0; i < atoms_.size() && !conventions_.characters.empty(); ++i) {
    const Word& word = words_[i];
    if (!word.is_free || !atoms_[i].has_letters() || word.known) continue;
    const bool is_name = word.shape > WordCase::lower && !hides_case(word);
    count += (atoms_[i].is_word() ? !is_name : is_strange(atoms_[i].text)) ? 1 : 0;
  }
  return count;
}

}  // namespace regard
