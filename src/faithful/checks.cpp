#include "faithful/checks.h"

#include <algorithm>
#include <array>

#include "base/text_map.h"
#include "base/unicode.h"
#include "faithful/faults.h"
#include "faithful/segments.h"

namespace regard {
namespace {

bool has_in_any_case(std::string_view text, std::string_view part) {
  return to_case(text, LetterCase::upper).find(to_case(part, LetterCase::upper)) !=
         std::string::npos;
}

// Of a span of the output that answers none of the source. A word may well become a number.
bool is_added(const Span& span, std::span<const Span> wanted, std::string_view source,
              const MaskedText& masked) {
  const auto holds_it = [&](const MaskedSpan& other) {
    return other.kind == SpanKind::term && other.written.find(span.text) != std::string::npos;
  };
  if (std::ranges::any_of(masked.spans, holds_it)) return false;
  if (span.shape != SpanShape::number && span.shape != SpanShape::placeholder &&
      span.shape != SpanShape::tag)
    return false;
  if (match_spans({&span, 1}, wanted).front() >= 0) return !masked.spans.empty();
  return span.shape != SpanShape::number && source.find(span.text) == source.npos;
}

void check_spans(Findings& findings, const Masker& masker, std::string_view source,
                 const MaskedText* masked, std::string_view output) {
  const Conventions& conventions = masker.conventions();
  std::vector<Span> wanted = masker.finder().find(source);
  for (size_t i = 0; masked != nullptr && i < masked->spans.size(); ++i) {
    const MaskedSpan& term = masked->spans[i];
    if (term.kind != SpanKind::term) continue;
    findings.checks.add(Check::lost, output.find(term.written) == output.npos &&
                                         !has_in_any_case(output, term.written));
    std::erase_if(
        wanted, [&](const Span& span) { return term.given.find(span.text) != std::string::npos; });
  }
  const std::vector<Span> found = masker.finder().find(output);
  const std::vector<int> matches = match_spans(wanted, found);
  const std::vector<int> origins = match_spans(found, wanted);
  bool has_new_number = false;
  for (size_t i = 0; i < found.size(); ++i) {
    if (origins[i] >= 0) continue;
    has_new_number = has_new_number || zero_of(found[i].text) != 0;
    if (masked == nullptr || !is_added(found[i], wanted, source, *masked)) continue;
    findings.checks.add(Check::added);
    findings.may_mend = true;
  }
  for (size_t i = 0; i < wanted.size(); ++i) {
    const Span& span = wanted[i];
    if (matches[i] >= 0) continue;
    const std::optional<std::string_view> word = conventions.word_for(span);
    if (word ? has_in_any_case(output, *word) : conventions.is_changed(span, source)) continue;
    // Its new neighbours may hide it from the patterns.
    const bool was_masked =
        masked != nullptr && std::ranges::count(masked->spans, span.text, &MaskedSpan::given) > 0;
    if (was_masked && output.find(span.text) != output.npos) continue;
    findings.checks.add(Check::lost);
    // Of a model that has no conventions, only garbled digits show that it means to keep numbers.
    findings.may_mend =
        findings.may_mend || span.kind != SpanKind::number || word || has_new_number;
  }
}

bool stutters(const Conventions& conventions, std::string_view source, std::string_view output) {
  if (output.find("......") != output.npos && source.find("....") == source.npos) return true;
  const std::vector<Repeat> repeats = find_repeats(output);
  const auto is_fault = [&](const Repeat& repeat) {
    return repeat.times > 2 ||
           !(conventions.repeats_freely || conventions.repeats.contains(repeat.unit));
  };
  if (std::ranges::any_of(repeats, is_fault)) return find_repeats(source).empty();
  // A model with no conventions keeps its answer to such a line.
  return !conventions.source_words.empty() && has_phrase_twice(output, 5) &&
         !has_phrase_twice(source, 2);
}

// Whether there is a word that is neither the source's, nor like any of the training targets'.
bool invents(const Conventions& conventions, std::string_view source, const MaskedText& masked,
             std::string_view output) {
  const WordList& words = conventions.target_words;
  if (words.empty()) return false;
  return std::ranges::any_of(split_atoms(output), [&](const Atom& atom) {
    if (!atom.is_word() || count_characters(atom.text) < kShortestStem) return false;
    const std::string key = words.key_of(atom.text);
    const auto is_in_word = [&](const MaskedSpan& span) {
      return has_in_any_case(atom.text, span.written) || has_in_any_case(span.written, atom.text);
    };
    return !words.find(key) && !words.find_relative(key, kShortestStem) &&
           !has_in_any_case(source, atom.text) && std::ranges::none_of(masked.spans, is_in_word);
  });
}

// Whether the network wrote its own word for a term, beside the term.
bool doubles_term(const WordList& words, std::string_view source, const MaskedText& masked,
                  std::string_view output) {
  TextMap<int> spare;  // how often each translation is due
  const auto count = [&](std::string_view text, int step, bool is_source) {
    for (const Atom& atom : split_atoms(text)) {
      const std::optional<KnownWord> known =
          is_source ? words.find(words.key_of(atom.text)) : std::nullopt;
      entry(spare, to_case(known ? known->translation : atom.text, LetterCase::lower)) += step;
    }
  };
  std::vector<std::string> own;
  for (const MaskedSpan& span : masked.spans) {
    if (span.kind != SpanKind::term) continue;
    count(span.given, -1, true);
    count(span.written, 1, false);
    for (const Atom& atom : split_atoms(span.given)) {
      const std::optional<KnownWord> known = words.find(words.key_of(atom.text));
      if (known && !known->translation.empty())
        own.push_back(to_case(known->translation, LetterCase::lower));
    }
  }
  if (own.empty()) return false;
  count(source, 1, true);
  count(output, -1, false);
  return std::ranges::any_of(own, [&](const std::string& word) { return spare[word] < 0; });
}

// As where "5 dogs" becomes "5". A word of two letters may well have no translation.
bool loses_all_words(const MaskedText& masked, std::string_view output) {
  const auto letters_in = [](std::string_view text) {
    int count = 0;
    for (const Atom& atom : split_atoms(text))
      count += atom.has_letters() ? reading_length(atom.text) : 0;
    return count;
  };
  if (masked.spans.empty() || !masked.has_text || letters_in(masked.text) < 3) return false;
  int own = letters_in(output);
  for (const MaskedSpan& span : masked.spans) {
    if (span.kind == SpanKind::term) return false;  // which may say it all
    own -= letters_in(span.written);
  }
  return own <= 0;
}

// Whether a strict search would spare the network any words.
bool has_guesses(const Masker& masker, std::string_view source) {
  return masker.mask(source, {.is_strict = true}).spans.size() > masker.mask(source).spans.size();
}

}  // namespace

std::vector<std::string> Checks::codes() const {
  constexpr std::array kCodes{"lost", "added",   "repeat",   "short",
                              "long", "unknown", "invented", "cut"};
  std::vector<std::string> codes;
  for (size_t i = 0; i < kCodes.size(); ++i) {
    if (bits_[i]) codes.emplace_back(kCodes.at(i));
  }
  return codes;
}

Checks check_known_answer(const SpanFinder& finder, const Glossary* glossary,
                          std::string_view source, std::string_view output) {
  const std::vector<Span> spans = finder.find(source);
  const auto placeholders = [](std::span<const Span> all) {
    return std::ranges::count(all, SpanShape::placeholder, &Span::shape);
  };
  Checks checks;
  checks.add(Check::added, placeholders(finder.find(output)) > placeholders(spans));
  if (glossary == nullptr) return checks;
  for (const Glossary::Match& term : glossary->find(source, spans))
    checks.add(Check::lost, !has_in_any_case(output, term.target));
  return checks;
}

Findings check_sentence(const Masker& masker, std::string_view source, const MaskedText* masked,
                        std::string_view output, double confidence) {
  const Conventions& conventions = masker.conventions();
  Findings findings;
  check_spans(findings, masker, source, masked, output);
  if (stutters(conventions, source, output)) {
    findings.checks.add(Check::repeat);
    findings.may_mend = true;
  }

  constexpr double kSlack = 8;  // characters, since one word may be any length
  const double expected = conventions.length_ratio * reading_length(source);
  const double length = reading_length(output);
  findings.checks.add(Check::too_short, length == 0 || length + kSlack < 0.5 * expected);
  findings.checks.add(Check::too_long, length > 2.2 * (expected + kSlack));
  if (masked != nullptr) {
    findings.checks.add(Check::unknown, 2 * masked->unknown_words > masked->words);
    if (loses_all_words(*masked, output)) {
      findings.checks.add(Check::too_short);
      findings.may_mend = true;
    }
    if (doubles_term(conventions.source_words, source, *masked, output)) {
      findings.checks.add(Check::added);
      findings.may_mend = true;
    }
    if (conventions.keeps_names && invents(conventions, source, *masked, output)) {
      findings.checks.add(Check::invented);
      findings.may_mend = findings.may_mend || has_guesses(masker, source);
    }
    // Where new words are spelt out, only the network's doubt tells a guess from a transliteration.
    constexpr double kLeastConfidence = 0.4;
    if (!conventions.keeps_names && confidence < kLeastConfidence && !masked->is_strict &&
        has_guesses(masker, source)) {
      findings.checks.add(Check::unknown);
      findings.may_mend = true;
    }
    return findings;
  }
  const auto sentences = [&](std::string_view text, const WordList& words) {
    return find_sentences(text, masker.finder().find(text), words).size();
  };
  if (length < 0.85 * expected &&
      sentences(output, conventions.target_words) < sentences(source, conventions.source_words)) {
    findings.checks.add(Check::too_short);
    findings.may_mend = true;
  }
  return findings;
}

}  // namespace regard
