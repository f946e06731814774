#include "data/extras/lexicon.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/fail.h"
#include "base/text_parts.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "data/extras/side_words.h"
#include "tables/pairs.h"

namespace regard {
namespace {

// "bank (of a river); shore" is "bank" and "shore". A mark that the `other` side has too is text.
std::vector<std::string> alternatives_in(std::string_view cell, std::string_view other) {
  const auto parts = [&](char mark) { return other.find(mark) == other.npos; };
  std::vector<std::string> found(1);
  bool is_in_note = false;
  for (const char c : cell) {
    if ((c == '(' || c == ')') && parts(c)) {
      is_in_note = c == '(';
    } else if (!is_in_note && (c == ';' || c == ',' || c == '|') && parts(c)) {
      found.emplace_back();
    } else if (!is_in_note) {
      found.back() += c;
    }
  }
  for (std::string& text : found) text = fmt::format("{}", fmt::join(split_words(text), " "));
  std::erase(found, "");
  return found;
}

// Word lists often have a part of speech between the word and its translation.
void check_variety(const TextCorpus& rows, const std::string& file) {
  constexpr size_t kMostClasses = 30;
  std::set<std::string_view> targets;
  for (size_t i = 0; i < rows.size() && targets.size() <= kMostClasses; ++i)
    targets.insert(rows.target(i));
  if (targets.size() > kMostClasses || 4 * targets.size() > rows.size()) return;
  refuse(
      "the {} rows of {} have only {}, such as {}, so that column may hold parts of speech; "
      "head the right two \"source\" and \"target\"",
      rows.size(), file, counted(targets.size(), "different translation"), excerpt(rows.target(0)));
}

using Lines = std::map<std::string, std::string>;  // of a WordList, by key

WordList with_lines(const WordList& words, Lines lines) {
  for (size_t row = 0; row < words.table().size(); ++row)
    lines.try_emplace(std::string(words.at(row).key), words.at(row).line());
  std::string table;
  for (const auto& [key, line] : lines) table += line;
  return {SortedTable(std::move(table)), words.language()};
}

// Many lists give every entry a capital, so the sentences know better.
std::string in_usual_case(const std::string& text, const WordList& words, bool capitals_tell) {
  const std::string_view first = split_atoms(text).front().text;
  const std::string key = words.key_of(first);
  const std::optional<KnownWord> known = words.find(key);
  if (case_of_word(first) != WordCase::initial || capitals_tell) return text;
  return std::string(known ? known->form : key).append(text, first.size());
}

}  // namespace

TextCorpus read_lexicons(std::span<const PairSource> files, const TableOptions& options,
                         const TextCorpus& pairs, Messages& messages) {
  constexpr size_t kMostAlternatives = 5;
  TextCorpus entries;
  for (const PairSource& file : files) {
    // The flags for columns and sheets are about the sentences' tables.
    const TextCorpus rows = TextCorpus::read({file}, {.text = options.text,
                                                      .source_language = options.source_language,
                                                      .target_language = options.target_language,
                                                      .model_has_tags = false});
    const Messages said = without_advice_of_flags(rows.messages());
    messages.add(said.notes, said.warnings);
    check_variety(rows, file.name());
    const SideWords sides(pairs.in(file.label.languages));
    SideWords::Votes of_targets;
    for (size_t i = 0; i < rows.size(); ++i) {
      of_targets.add(sides.count(rows.target(i)));
      of_targets.add(sides.count(rows.source(i)).reversed());
    }
    const bool is_reversed = of_targets.surely_source();
    if (is_reversed)
      messages.warnings.push_back(fmt::format(
          "{} has the target language first, so its two sides were exchanged", file.name()));

    entries.begin_part({.languages = file.label.languages, .kind = CorpusLabel::Kind::lexicon});
    for (size_t i = 0; i < rows.size(); ++i) {
      const std::string left = to_nfc(is_reversed ? rows.target(i) : rows.source(i));
      const std::string right = to_nfc(is_reversed ? rows.source(i) : rows.target(i));
      const std::vector<std::string> sources = alternatives_in(left, right),
                                     targets = alternatives_in(right, left);
      for (size_t s = 0; s < std::min(sources.size(), kMostAlternatives); ++s) {
        for (size_t t = 0; t < std::min(targets.size(), kMostAlternatives); ++t)
          entries.push_back(sources[s], targets[t]);
      }
    }
  }
  return entries;
}

void add_entries(Conventions& conventions, const TextCorpus& entries) {
  const WordList &sources = conventions.source_words, &targets = conventions.target_words;
  size_t raised = 0;
  for (size_t i = 0; i < entries.size(); ++i)
    raised += case_of_word(entries.source(i)) > WordCase::lower ? 1 : 0;
  const bool capitals_tell = 10 * raised < 9 * entries.size();

  Lines source_lines, target_lines;
  for (size_t i = 0; i < entries.size(); ++i) {
    const std::string source = without_invisibles(entries.source(i)),
                      target = without_invisibles(entries.target(i));
    if (is_blank(source) || is_blank(target) || find_stand_in(source + target) != std::string::npos)
      continue;
    const std::string translation = in_usual_case(target, targets, capitals_tell);
    for (const Atom& atom : split_atoms(translation)) {
      const std::string key = targets.key_of(atom.text);
      if (atom.is_word() && !targets.find(key))
        target_lines.try_emplace(key,
                                 KnownWord{.key = key, .form = atom.text, .is_rare = true}.line());
    }
    const std::vector<Atom> atoms = split_atoms(source);
    if (atoms.size() != 1 || !atoms[0].is_word()) continue;
    const std::string key = sources.key_of(source),
                      form = in_usual_case(source, sources, capitals_tell);
    KnownWord word =
        sources.find(key).value_or(KnownWord{.key = key, .form = form, .is_rare = true});
    // What the sentences have shown suits their subject better.
    if (!word.is_rare || word.passes || !word.translation.empty()) continue;
    word.translation = translation;
    source_lines.try_emplace(key, word.line());
  }
  conventions.source_words = with_lines(sources, std::move(source_lines));
  conventions.target_words = with_lines(targets, std::move(target_lines));
}

}  // namespace regard
