#include "data/noise/phrase_noise.h"

#include <algorithm>
#include <array>

#include "tokenize/subwords.h"

namespace regard {
namespace {

// Shares of the pairs.
constexpr double kWithStandIns = 0.2;
constexpr double kWithOtherEnding = 0.06;
constexpr double kWithExcerpt = 0.15;

struct Choices {
  explicit Choices(Random random)
      : stand_ins(random.uniform() < kWithStandIns),
        ending(random.uniform() < kWithOtherEnding),
        excerpt(random.uniform() < kWithExcerpt) {}

  bool any() const { return stand_ins || ending || excerpt; }

  bool stand_ins, ending, excerpt;
};

}  // namespace

PhraseNoise::Shapes::Shapes(const Tokenizer& tokenizer)
    : shapes_(tokenizer.size()), spells_spaces_(tokenizer.kind() != TokenKind::subword) {
  space_ = tokenizer.find(spells_spaces_ ? " " : kSpaceSymbol);
  for (Token token = kSpecialTokens; token < tokenizer.size(); ++token) {
    if (tokenizer.is_unk_or_byte(token)) continue;
    const std::string text = tokenizer.surface(tokenizer.piece(token));
    Shape& shape = shapes_[token];
    shape.has_space = text.starts_with(' ');
    const std::string_view bare = std::string_view(text).substr(shape.has_space ? 1 : 0);
    const std::vector<Atom> atoms = split_atoms(bare);
    if (atoms.empty()) continue;
    if (has_only_letters(bare)) shape.letters = count_characters(bare);
    shape.is_mark = shape.letters == 0 && std::ranges::all_of(atoms, &Atom::is_mark);
    shape.is_unspaced = atoms.front().kind == Atom::Kind::unspaced_letter;
    shape.has_capital = case_of_word(atoms.front().text) == WordCase::initial;
  }
}

std::vector<PhraseNoise::Range> PhraseNoise::Shapes::words_in(std::span<const Token> line) const {
  std::vector<Range> words;
  for (int t = 0; t < std::ssize(line); ++t) {
    const Shape shape = at(line[t]);
    if (shape.letters == 0) continue;
    if (!words.empty() && words.back().end == t && !shape.has_space && !shape.is_unspaced) {
      ++words.back().end;
    } else {
      const bool takes_space =
          !spells_spaces_ && t > 0 && line[t - 1] == space_ && !shape.has_space;
      words.push_back({takes_space ? t - 1 : t, t + 1});
    }
  }
  return words;
}

bool PhraseNoise::Shapes::has_capital(std::span<const Token> line, Range word) const {
  return at(line[word.first + (line[word.first] == space_ ? 1 : 0)]).has_capital;
}

int PhraseNoise::Shapes::letters(std::span<const Token> tokens) const {
  int count = 0;
  for (const Token token : tokens) count += at(token).letters * (at(token).is_unspaced ? 3 : 1);
  return count;
}

// A pair with changes, each of which names its place in the pair as it was.
class PhraseNoise::Variant {
 public:
  Variant(const PhraseNoise& noise, const Example& pair)
      : noise_(noise),
        pair_(pair),
        next_copy_(
            std::max(noise.codec_.target->size(), *std::ranges::max_element(pair.copies) + 1)),
        sides_{Side{noise.source_, pair.source}, Side{noise.target_, pair.target}} {}

  // False if an earlier change is there.
  bool claim(const Phrase& phrase) {
    const std::array ranges{phrase.source, phrase.target};
    for (size_t side = 0; side < 2; ++side) {
      for (const Range other : sides_[side].claimed) {
        if (other.first <= ranges[side].end && ranges[side].first <= other.end) return false;
      }
    }
    for (size_t side = 0; side < 2; ++side) sides_[side].claimed.push_back(ranges[side]);
    return true;
  }

  void replace(const Phrase& phrase, SpanKind kind) {
    const auto [source, target] = new_stand_in(kind);
    sides_[0].replace(phrase.source, source);
    sides_[1].replace(phrase.target, target);
  }
  // As a word of its own, before the phrase or after it.
  void insert(const Phrase& phrase, SpanKind kind, bool is_after) {
    const auto [source, target] = new_stand_in(kind);
    sides_[0].insert(phrase.source, source, is_after);
    sides_[1].insert(phrase.target, target, is_after);
  }
  void enclose(const Phrase& phrase) {
    const auto [source, target] = new_stand_in(SpanKind::opening_tag);
    const auto [source_end, target_end] = new_stand_in(SpanKind::closing_tag);
    sides_[0].enclose(phrase.source, source, source_end);
    sides_[1].enclose(phrase.target, target, target_end);
  }
  void make_term(const Phrase& phrase) {
    const auto [source, target] = new_stand_in(SpanKind::term);
    sides_[0].enclose(phrase.source, source, {noise_.codec_.token_of(SpanKind::term_end)});
    sides_[1].replace(phrase.target, target);
  }
  void remove(const Phrase& phrase) {
    sides_[0].edits.push_back({phrase.source});
    sides_[1].edits.push_back({phrase.target});
  }

  void append_to(Corpus& varied) {
    const auto [source, copies] = sides_[0].apply(pair_.copies);
    varied.push_back({.source = source, .target = sides_[1].apply({}).first, .copies = copies});
  }

 private:
  struct Item {
    Token token = kEos, copy = kNoCopy;
  };
  struct Side {
    struct Edit {
      Range range;
      std::vector<Item> items;
    };

    // Subwords start a line with a space, like any word.
    std::vector<Item> spaced(bool has_space, Item item) const {
      if (!has_space || !shapes.space()) return {item};
      return {{*shapes.space()}, item};
    }
    void replace(Range range, Item item) {
      edits.push_back({range, spaced(shapes.has_space(tokens[range.first]), item)});
    }
    void insert(Range range, Item item, bool is_after) {
      const bool is_spaced = shapes.spells_spaces() ? !shapes.is_unspaced(tokens[range.first])
                                                    : shapes.has_space(tokens[range.first]);
      const int at = is_after ? range.end : range.first;
      edits.push_back({{at, at}, spaced(is_spaced, item)});
      if (shapes.spells_spaces() && !is_after) std::ranges::reverse(edits.back().items);
    }
    void enclose(Range range, Item opening, Item closing) {
      const bool starts_line = range.first == 0 && !shapes.spells_spaces();
      edits.push_back({{range.first, range.first}, spaced(starts_line, opening)});
      edits.push_back({{range.end, range.end}, {closing}});
    }

    // The tokens, and their copies.
    std::pair<std::vector<Token>, std::vector<Token>> apply(std::span<const Token> copies) {
      const int size = static_cast<int>(tokens.size());
      edits.push_back({{size, size}});
      std::ranges::stable_sort(edits, {}, [](const Edit& edit) { return edit.range.first; });
      std::vector<Token> changed, changed_copies;
      for (int t = 0; const auto& [range, items] : edits) {
        for (; t < range.first; ++t) {
          changed.push_back(tokens[t]);
          if (!copies.empty()) changed_copies.push_back(copies[t]);
        }
        for (const Item item : items) {
          changed.push_back(item.token);
          changed_copies.push_back(item.copy);
        }
        t = range.end;
      }
      return {changed, changed_copies};
    }

    const Shapes& shapes;
    std::span<const Token> tokens;
    std::vector<Range> claimed;
    std::vector<Edit> edits;
  };

  std::pair<Item, Item> new_stand_in(SpanKind kind) {
    const Token copy = next_copy_++;
    return {{noise_.codec_.token_of(kind), copy}, {copy}};
  }

  const PhraseNoise& noise_;
  const Example& pair_;
  Token next_copy_;
  std::array<Side, 2> sides_;
};

PhraseNoise::PhraseNoise(const Codec& codec, const Corpus& corpus)
    : codec_(codec), source_(*codec.source), target_(*codec.target) {
  constexpr size_t kSample = 5000;
  constexpr double kEnoughNames = 0.08;  // of the pairs
  double pairs = 0, named = 0;
  for (size_t i = 0; i < corpus.size(); i += corpus.size() / kSample + 1, ++pairs)
    named += has_name(corpus[i]) ? 1 : 0;
  needs_names_ = named < kEnoughNames * pairs;
}

bool PhraseNoise::has_name(const Example& pair) const {
  const auto is_kept = [&](Range word) {
    const auto copy = pair.copies.subspan(word.first, word.end - word.first);
    return source_.has_capital(pair.source, word) &&
           std::search(pair.target.begin(), pair.target.end(), copy.begin(), copy.end()) !=
               pair.target.end();
  };
  return std::ranges::count(pair.source, codec_.token_of(SpanKind::name)) > 0 ||
         std::ranges::any_of(source_.words_in(pair.source), is_kept);
}

bool PhraseNoise::wants(Random random) { return Choices(random).any(); }

std::optional<PhraseNoise::Phrase> PhraseNoise::phrase_of(const Example& pair,
                                                          std::span<const Range> words) const {
  constexpr int kShortestLastWord = 3;  // letters
  const auto is_in = [](Range range, int t) { return range.first <= t && t < range.end; };
  const auto part = [](std::span<const Token> tokens, Range range) {
    return tokens.subspan(range.first, range.end - range.first);
  };
  if (source_.letters(part(pair.source, words.back())) < kShortestLastWord) return std::nullopt;

  const Range source{words.front().first, words.back().end};
  Range target{static_cast<int>(pair.target.size()), 0};
  std::array<bool, 2> has_links{};  // at its two ends
  for (size_t i = 0; i < pair.links.size(); i += 2) {
    if (!is_in(source, pair.links[i])) continue;
    has_links[0] = has_links[0] || is_in(words.front(), pair.links[i]);
    has_links[1] = has_links[1] || is_in(words.back(), pair.links[i]);
    target = {std::min(target.first, pair.links[i + 1]),
              std::max(target.end, pair.links[i + 1] + 1)};
  }
  const std::vector<Range> target_words = target_.words_in(pair.target);
  const auto word_at = [&](int t) {
    return std::ranges::find_if(target_words, [&](Range word) { return is_in(word, t); });
  };
  const auto start = word_at(target.first), end = word_at(target.end - 1);
  if (!has_links[0] || !has_links[1] || start == target_words.end() || end == target_words.end())
    return std::nullopt;
  target = {start->first, end->end};
  bool is_clean = end - start <= std::ssize(words) + 1;
  for (size_t i = 0; i < pair.links.size(); i += 2)
    is_clean = is_clean && is_in(source, pair.links[i]) == is_in(target, pair.links[i + 1]);
  // What only a copy can write must stay, on both sides.
  const auto is_extended = [&](Token token) { return token >= codec_.target->size(); };
  if (!is_clean || std::ranges::any_of(part(pair.copies, source), is_extended) ||
      std::ranges::any_of(part(pair.target, target), is_extended)) {
    return std::nullopt;
  }
  return Phrase{source, target};
}

std::optional<PhraseNoise::Phrase> PhraseNoise::draw_phrase(const Example& pair, int most_words,
                                                            Random& random) const {
  constexpr int kTries = 4;
  const std::vector<Range> words = source_.words_in(pair.source);
  for (int attempt = 0; attempt < kTries && !words.empty(); ++attempt) {
    const size_t last = random.below(words.size());
    const size_t first = last - random.below(std::min<size_t>(most_words, last + 1));
    if (const auto phrase = phrase_of(pair, std::span(words).subspan(first, last + 1 - first)))
      return phrase;
  }
  return std::nullopt;
}

// Real names show best what goes with one, such as a verb in the singular.
void PhraseNoise::hide_names(const Example& pair, Variant& variant) const {
  const std::vector<Range> words = source_.words_in(pair.source);
  const auto has_capital = [&](Range word) { return source_.has_capital(pair.source, word); };
  for (auto first = words.begin(), end = first;
       (first = std::find_if(end, words.end(), has_capital)) != words.end();) {
    end = first + 1;
    while (end != words.end() && end->first == (end - 1)->end && has_capital(*end)) ++end;
    const std::optional<Phrase> name = phrase_of(pair, {first, end});
    if (name && target_.has_capital(pair.target, name->target) && variant.claim(*name))
      variant.replace(*name, SpanKind::name);
  }
}

void PhraseNoise::add_stand_in(const Example& pair, Variant& variant, Random& random) const {
  using enum SpanKind;
  enum class Change { replace, insert, enclose, make_term };
  struct Way {
    SpanKind kind;
    Change change;
    int most_words;
  };
  constexpr std::array<Way, 16> kWays{{{name, Change::replace, 2},
                                       {name, Change::replace, 2},
                                       {name, Change::replace, 3},
                                       {name, Change::insert, 2},
                                       {word, Change::replace, 1},
                                       {word, Change::replace, 1},
                                       {number, Change::replace, 1},
                                       {number, Change::insert, 1},
                                       {code, Change::replace, 3},
                                       {code, Change::insert, 2},
                                       {symbol, Change::insert, 2},
                                       {opening_tag, Change::enclose, 3},
                                       {term, Change::make_term, 1},
                                       {term, Change::make_term, 1},
                                       {term, Change::make_term, 2},
                                       {term, Change::make_term, 3}}};
  const Way way = kWays.at(random.below(kWays.size()));
  if (way.kind == name && !needs_names_) return;
  const std::optional<Phrase> phrase = draw_phrase(pair, way.most_words, random);
  if (!phrase) return;
  // A name for one word would learn a noun's article, or a pronoun's person and number.
  const auto [first, end] = phrase->source;
  const bool is_one_word = source_.words_in(pair.source.subspan(first, end - first)).size() < 2;
  if ((way.kind == name && way.change == Change::replace && is_one_word) || !variant.claim(*phrase))
    return;
  switch (way.change) {
    case Change::replace:
      return variant.replace(*phrase, way.kind);
    case Change::insert:
      return variant.insert(*phrase, way.kind, random.below(2) == 0 || way.kind == name);
    case Change::enclose:
      return variant.enclose(*phrase);
    case Change::make_term:
      return variant.make_term(*phrase);
  }
}

// The final mark goes, or is one that the network has not seen.
void PhraseNoise::change_ending(const Example& pair, Variant& variant, Random& random) const {
  const int source = static_cast<int>(pair.source.size()),
            target = static_cast<int>(pair.target.size());
  const Phrase marks{{source - 1, source}, {target - 1, target}};
  if (source < 2 || target < 2 || !source_.is_mark(pair.source.back()) ||
      !target_.is_mark(pair.target.back()) || pair.copies.back() >= codec_.target->size() ||
      !variant.claim(marks)) {
    return;
  }
  if (random.below(3) == 0) {
    variant.replace(marks, SpanKind::symbol);
  } else {
    variant.remove(marks);
  }
}

void PhraseNoise::add_excerpt(const Example& pair, Random& random, Corpus& varied) const {
  const std::optional<Phrase> phrase = draw_phrase(pair, random.below(3) == 0 ? 4 : 1, random);
  if (!phrase) return;
  const auto [from, to] = *phrase;
  // One that starts inside a word would not be read so.
  if ((!source_.spells_spaces() && !source_.has_space(pair.source[from.first])) ||
      (!target_.spells_spaces() && !target_.has_space(pair.target[to.first]))) {
    return;
  }
  varied.push_back({.source = pair.source.subspan(from.first, from.end - from.first),
                    .target = pair.target.subspan(to.first, to.end - to.first),
                    .copies = pair.copies.subspan(from.first, from.end - from.first)});
}

void PhraseNoise::vary(const Example& pair, Random random, Corpus& varied) const {
  const Choices chosen(random);
  random = random.at("places");
  Variant variant(*this, pair);
  if (chosen.any()) hide_names(pair, variant);
  if (chosen.ending) change_ending(pair, variant, random);
  for (size_t more = chosen.stand_ins ? 1 + random.below(2) : 0; more > 0; --more)
    add_stand_in(pair, variant, random);
  variant.append_to(varied);
  if (chosen.excerpt && codec_.tags == nullptr) add_excerpt(pair, random, varied);
}

}  // namespace regard
