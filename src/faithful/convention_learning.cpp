#include <algorithm>
#include <array>
#include <ranges>

#include "base/text_map.h"
#include "base/text_parts.h"
#include "faithful/conventions.h"
#include "faithful/enclosures.h"
#include "faithful/faults.h"
#include "faithful/segments.h"

namespace regard {
namespace {

// How often something held, of the times that it could have.
struct Share {
  int64_t held = 0, seen = 0;

  void add(bool holds) {
    held += holds ? 1 : 0;
    ++seen;
  }
  // False only on enough evidence.
  bool may_reach(double share, int enough) const {
    return seen < enough || static_cast<double>(held) >= share * static_cast<double>(seen);
  }
};

template <class Votes>
auto winner_of(const Votes& votes) {
  return *std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; });
}

// One side of a pair, as the masker will see it.
struct Side {
  Side(std::string_view given, const SpanFinder& finder)
      : text(without_invisibles(given)), spans(finder.find(text)), atoms(split_atoms(text)) {
    auto span = spans.begin();
    for (const Atom& atom : atoms) {
      while (span != spans.end() && span->text.end() <= atom.text.begin()) ++span;
      is_free.push_back(span == spans.end() || atom.text.end() <= span->text.begin());
      if (!is_free.back() || !atom.is_word()) continue;
      words.push_back(atom.text);
      const WordCase shape = case_of_word(atom.text);
      has_small = has_small || (shape != WordCase::upper && count_characters(atom.text) > 1) ||
                  shape == WordCase::lower;
      if (count_characters(atom.text) >= 4) ++(shape == WordCase::lower ? long_small : long_other);
    }
    std::ranges::sort(words);
  }
  Side(const Side&) = delete;
  Side& operator=(const Side&) = delete;

  // A name may take an ending.
  bool has(std::string_view word) const {
    const auto next = std::ranges::lower_bound(words, word);
    if (next == words.end() || !next->starts_with(word)) return false;
    return next->size() <= word.size() + (case_of_word(word) == WordCase::lower ? 0 : 3);
  }
  bool is_in_capitals() const { return !has_small && long_other > 0; }
  // In a title, capitals say nothing of a word.
  bool shows_case() const { return has_small && (long_small > 0 || long_other < 2); }
  WordCase first_case() const {
    const auto first = std::ranges::find_if_not(atoms, &Atom::is_mark);
    return first != atoms.end() && is_free[first - atoms.begin()] ? case_of_word(first->text)
                                                                  : WordCase::none;
  }

  std::string text;
  std::vector<Span> spans;
  std::vector<Atom> atoms;
  std::vector<bool> is_free;            // for each atom: it is in no span
  std::vector<std::string_view> words;  // the free ones, sorted
  bool has_small = false;
  int long_small = 0, long_other = 0;
};

class WordCounter {
 public:
  struct Count {
    Share kept;
    int small = 0, capitalized = 0;  // inside a sentence
    int stops = 0;                   // after which the sentence went on
    std::string form;                // the likeliest that is not in lower case
    int lead = 0;                    // of that form over the others (Boyer and Moore's vote)
  };

  explicit WordCounter(const WordList& earlier) : earlier_(earlier) {}

  void add(const Side& side, const Side& other) {
    constexpr size_t kLongestWordBytes = 100;
    const std::vector<Atom>& atoms = side.atoms;
    for (size_t i = 0; i < atoms.size(); ++i) {
      const std::string_view word = atoms[i].text;
      if (!side.is_free[i] || !atoms[i].is_word() || word.size() > kLongestWordBytes) continue;
      const std::string key = earlier_.key_of(word);
      Count& count = entry(counts_, key);
      count.kept.add(other.has(word));
      const bool is_inner = side.shows_case() && !begins_sentence(atoms, i);
      if (word == key) {
        ++count.small;
      } else if (is_inner || count.capitalized == 0) {
        if (count.lead == 0 || (is_inner && count.capitalized == 0)) count.form = word;
        count.lead = std::max(0, count.lead + (count.form == word ? 1 : -1));
        count.capitalized += is_inner ? 1 : 0;
      }
      if (i + 2 < atoms.size() && atoms[i + 1].text == "." && atoms[i].touches(atoms[i + 1]) &&
          !atoms[i + 2].is_mark() && side.is_free[i + 1]) {
        ++count.stops;
      }
    }
    if (counts_.size() > most_) forget_the_rarest();
  }

  WordList list() const {
    std::vector<std::string> lines;
    for (size_t row = 0; row < earlier_.table().size(); ++row) {
      KnownWord word = earlier_.at(row);
      if (const auto now = counts_.find(word.key); now != counts_.end()) {
        const KnownWord judged = judge(now->first, now->second);
        word.passes = word.passes && judged.passes;
        word.is_rare = word.is_rare && judged.is_rare;
        word.translation = {};
      }
      lines.push_back(word.line());
    }
    for (const auto& [key, count] : counts_) {
      if (!earlier_.find(key)) lines.push_back(judge(key, count).line());
    }
    std::ranges::sort(lines);
    std::string text;
    for (const std::string& line : lines) text += line;
    return {SortedTable(std::move(text)), earlier_.language()};
  }

  const TextMap<Count>& counts() const { return counts_; }

 private:
  static KnownWord judge(std::string_view key, const Count& count) {
    constexpr int kRareWord = 4, kRareName = 10, kPassingName = 20;
    const auto [kept, seen] = count.kept;
    // A word that only ever began a sentence is a name if it is kept, or has capitals inside.
    const bool is_capitalized =
        count.small + count.capitalized > 0
            ? count.capitalized > count.small
            : 2 * kept > seen || case_of_word(count.form) == WordCase::mixed;
    const int fewer = std::min(count.small, count.capitalized);
    return {.key = key,
            .form = is_capitalized ? std::string_view(count.form) : key,
            .has_two_cases = fewer >= 3 && 5 * fewer >= count.small + count.capitalized,
            .passes = seen <= (is_capitalized ? kPassingName : kRareWord) && 4 * kept >= 3 * seen &&
                      count_characters(key) >= (is_capitalized ? 2 : 3),
            .is_abbreviation = count.stops >= 2 && 3 * int64_t{count.stops} >= 2 * seen,
            .is_rare = seen <= (is_capitalized ? kRareName : kRareWord)};
  }

  void forget_the_rarest() {
    std::erase_if(counts_, [](const auto& word) { return word.second.kept.seen == 1; });
    most_ = std::max(most_, 2 * counts_.size());
  }

  const WordList& earlier_;
  TextMap<Count> counts_;
  size_t most_ = 1'000'000;
};

class SpanCounter {
 public:
  explicit SpanCounter(const WordList& words) : words_(words) {}

  void add(const Side& source, const Side& target) {
    ++lines_;
    add_quotation(source, target);
    const std::vector<int> matches = match_spans(source.spans, target.spans);
    for (size_t i = 0; i < matches.size(); ++i) {
      const Span& span = source.spans[i];
      const bool is_kept = matches[i] >= 0;
      const bool is_number = span.shape == SpanShape::number;
      // Any language may write out a small number, so only others speak for their class.
      const bool is_small = is_number && span.text.size() <= 2 && as_count(span.text) <= 20;
      if (!is_small) classes_[class_of(span)].add(is_kept);
      if (is_number && is_kept) add_format(span.text, target.spans[matches[i]].text);
      if (is_number) {
        const Atom next = atom_after(span, source.text);
        const std::string key = words_.key_of(next.text);
        if (is_small) followers_[key].add(is_kept);
        if (next.is_word() && (next.text.begin() == span.text.end() || key.size() <= 3))
          ++endings_[key];
      }
      const bool may_be_word =
          is_number || span.shape == SpanShape::entity || span.shape == SpanShape::identifier;
      if (!may_be_word || span.text.size() > kLongestChangedBytes) continue;
      Text& text = texts_[std::string(span.text)];
      text.is_number = is_number;
      text.kept.add(is_kept);
      if (!is_small || is_kept || text.kept.seen - text.kept.held > kEnoughPairs) continue;
      for (const Atom& atom : target.atoms) {
        if (atom.has_letters()) ++text.partners[to_case(atom.text, LetterCase::lower)];
      }
    }
  }

  void conclude(Conventions& learnt, const WordCounter& target_words) const {
    for (const auto& [name, kept] : classes_) {
      learnt.changed_classes.erase(name);
      // Only where the pairs have so many that the network can learn what becomes of them.
      const int share = name == "number" || name == "time or date" ? 20 : 4;
      if (share * kept.seen >= std::min<int64_t>(lines_, 100'000) && !kept.may_reach(0.4, 10))
        learnt.changed_classes.insert(name);
    }
    for (const auto& [next, kept] : followers_) {
      if (!kept.may_reach(0.5, 1)) learnt.counted.insert(next);
    }
    for (const auto& [ending, count] : endings_) {
      if (count >= 30) learnt.number_endings.insert(ending);
    }
    for (const auto& [text, count] : texts_) {
      // An entity is changed only where it is the corpus's way to spell a common mark.
      const int64_t enough = count.is_number ? 8 : std::clamp<int64_t>(lines_ / 200, 8, 500);
      if (count.kept.may_reach(0.5, static_cast<int>(enough))) continue;
      learnt.changed_texts[text] = word_for(count, target_words);
    }
    for (const auto& [votes, marks] : {std::pair(&groups_, &learnt.numbers.groups),
                                       std::pair(&decimals_, &learnt.numbers.decimals)}) {
      for (const auto& [mark, others] : *votes) {
        if (const auto [other, count] = winner_of(others); count >= 2) (*marks)[mark] = other;
      }
    }
    if (!quotations_.empty()) learnt.quotation_marks = winner_of(quotations_).first;
    if (!quoted_.may_reach(0.4, 50)) learnt.changed_classes.insert("quotation mark");
    if (!zeros_.empty()) learnt.numbers.zero = winner_of(zeros_).first;
  }

 private:
  static constexpr size_t kLongestChangedBytes = 6;
  static constexpr int kEnoughPairs = 200;
  using Votes = std::map<std::string, int>;
  struct Text {
    Share kept;
    bool is_number = false;
    Votes partners;  // the words of the targets that lack it
  };

  void add_quotation(const Side& source, const Side& target) {
    if (find_quotation_marks(source.text, source.spans).size() != 2) return;
    const std::vector<std::string_view> marks = find_quotation_marks(target.text, target.spans);
    quoted_.add(marks.size() == 2);
    if (marks.size() != 2) return;
    const auto is_plain = [](std::string_view mark) {
      return count_characters(mark) <= 2 && mark.find_first_of("\t\r\n") == mark.npos;
    };
    if (std::ranges::all_of(marks, is_plain))
      ++quotations_[{std::string(marks[0]), std::string(marks[1])}];
  }

  void add_format(std::string_view source, std::string_view target) {
    ++zeros_[zero_of(source) != zero_of(target) ? zero_of(target) : 0];
    const std::optional<NumberMarks> from = marks_of(source), to = marks_of(target);
    if (!from || !to) return;
    if (!from->group.empty()) ++groups_[from->group][to->group];
    if (!from->decimal.empty() && !to->decimal.empty()) ++decimals_[from->decimal][to->decimal];
  }

  // The word that is in many of those targets, and in few others.
  static std::string word_for(const Text& text, const WordCounter& target_words) {
    std::map<std::string, double> scores{{"", 0}};
    for (const auto& [word, together] : text.partners) {
      const auto alone = target_words.counts().find(word);
      const int64_t all = alone != target_words.counts().end() ? alone->second.kept.seen : together;
      if (3 * int64_t{together} >= std::min<int64_t>(text.kept.seen - text.kept.held, kEnoughPairs))
        scores[word] = 1.0 * together * together / static_cast<double>(all);
    }
    const std::string word = winner_of(scores).first;
    const std::vector<std::string_view> letters = split_characters(word);
    return letters.size() > 3 ? std::string(spanning(letters[0], letters[2])) : word;
  }

  const WordList& words_;
  int64_t lines_ = 0;
  std::map<std::string, Share> classes_, followers_;
  Votes endings_;
  Share quoted_;
  std::map<std::vector<std::string>, int> quotations_;
  TextMap<Text> texts_;
  std::map<std::string, Votes> groups_, decimals_;
  std::map<char32_t, int> zeros_;
};

// What is counted once for a pair.
class LineCounter {
 public:
  explicit LineCounter(const Conventions& earlier) : earlier_(earlier) {}

  void add(const Side& source, const Side& target) {
    for (size_t i = 0; i < source.atoms.size(); ++i) {
      const Atom& atom = source.atoms[i];
      if (!source.is_free[i]) continue;
      if (atom.is_mark()) ++entry(marks_, with_plain_marks(atom.text));
      if (!atom.has_letters()) continue;
      const std::string key = earlier_.source_words.key_of(atom.text);
      for (const std::string_view letter : split_characters(key)) ++entry(letters_, letter);
    }
    source_length_ += reading_length(source.text);
    target_length_ += reading_length(target.text);

    if (source.first_case() != WordCase::lower && target.first_case() != WordCase::none)
      capitalized_.add(target.first_case() != WordCase::lower);
    if (source.is_in_capitals() && source.words.size() > 1) capitals_.add(!target.has_small);

    const size_t sentences =
        find_sentences(source.text, source.spans, earlier_.source_words).size();
    ++sentence_counts_[sentences];
    if (sentences > 1) {
      same_sentences_.add(find_sentences(target.text, target.spans, earlier_.target_words).size() >=
                          sentences - sentences / 4);
    }

    const std::vector<Repeat> repeats = find_repeats(target.text);
    const bool is_own = !repeats.empty() && find_repeats(source.text).empty();
    repeating_.add(is_own);
    for (size_t i = 0; is_own && i < repeats.size(); ++i) ++repeats_[repeats[i].unit];
  }

  void conclude(Conventions& learnt) const {
    for (const auto& [letter, count] : letters_) learnt.characters.insert(letter);
    // A mark that is rarer is safer as a stand-in.
    const int64_t lines = repeating_.seen;
    for (const auto& [mark, count] : marks_) {
      if (count >= std::clamp<int64_t>(lines / 100, 1, 50)) learnt.characters.insert(mark);
    }
    learnt.length_ratio = (target_length_ + 1) / (source_length_ + 1);
    if (earlier_.source_words.empty()) {  // a network that has learnt already depends on these
      learnt.capitalizes = capitalized_.seen > 0 && capitalized_.may_reach(0.8, 1);
      learnt.keeps_capitals = capitals_.may_reach(0.3, 20);
    }

    // Where most lines are paragraphs, the network has learnt to use their context.
    int64_t shorter = 0, single = 0;
    for (const auto& [sentences, count] : sentence_counts_) {
      if (20 * shorter < 19 * lines) learnt.most_sentences = static_cast<int>(sentences);
      shorter += count;
      if (sentences <= 1) single = shorter;
    }
    if (2 * single > lines)
      learnt.most_sentences = 1;
    else if (!same_sentences_.may_reach(0.5, 1))
      learnt.most_sentences = 0;  // as in summaries

    // Typing slips repeat words too.
    for (const auto& [unit, count] : repeats_) {
      if (count >= std::max<int64_t>(2, lines / 3000)) learnt.repeats.insert(unit);
    }
    const auto once = std::ranges::count(repeats_, 1, [](const auto& unit) { return unit.second; });
    learnt.repeats_freely = 100 * once > lines || 10 * repeating_.held > lines;
  }

 private:
  const Conventions& earlier_;
  TextMap<int64_t> letters_, marks_, repeats_;
  double source_length_ = 0, target_length_ = 0;
  Share capitalized_, capitals_, same_sentences_, repeating_;
  std::map<size_t, int64_t> sentence_counts_;
};

// A word that was seen once shows what becomes of one that was never seen.
// Transliterating takes many examples, and more than sentences give if the script has no alphabet.
void judge_names(Conventions& learnt, const WordCounter& words, bool writes_words) {
  Share strange, wordlike;
  for (const auto& [key, count] : words.counts()) {
    if (count.kept.seen > 1 || count.capitalized == 0 ||
        case_of_word(count.form) != WordCase::initial) {
      continue;
    }
    (learnt.source_words.find_relative(key, kShortestStem) ? wordlike : strange)
        .add(count.kept.held > 0);
  }
  const bool keeps_strange = strange.may_reach(0.15, 10);
  learnt.keeps_names = !writes_words || strange.may_reach(0.15, 100);
  learnt.keeps_wordlike_names =
      learnt.keeps_names &&
      (keeps_strange ? wordlike.may_reach(0.25, 20) : wordlike.seen < strange.seen);
}

}  // namespace

Conventions learn_conventions(const ForEachTextPair& pairs, const Conventions& earlier) {
  const SpanFinder finder(earlier.patterns);
  WordCounter source_words(earlier.source_words), target_words(earlier.target_words);
  SpanCounter spans(earlier.source_words);
  LineCounter lines(earlier);
  Share in_words;  // of the targets' atoms with letters
  pairs([&](std::string_view source_text, std::string_view target_text) {
    const Side source(source_text, finder), target(target_text, finder);
    if (source.atoms.empty() || target.atoms.empty()) return;
    source_words.add(source, target);
    target_words.add(target, source);
    spans.add(source, target);
    lines.add(source, target);
    for (const Atom& atom : target.atoms) {
      if (atom.has_letters()) in_words.add(atom.is_word());
    }
  });
  Conventions learnt = earlier;
  learnt.source_words = source_words.list();
  learnt.target_words = target_words.list();
  spans.conclude(learnt, target_words);
  lines.conclude(learnt);
  judge_names(learnt, source_words, in_words.may_reach(0.5, 1));
  return learnt;
}

}  // namespace regard
