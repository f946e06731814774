#include "data/cleaning/cleaning.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <unordered_set>

#include "base/text_parts.h"
#include "data/cleaning/copies.h"
#include "data/cleaning/languages.h"
#include "data/cleaning/mismatches.h"
#include "faithful/characters.h"

namespace regard {
namespace {

constexpr auto kReasons = std::to_array<std::string_view>(
    {"", "empty side", "repeated", "left untranslated", "wrong script", "wrong language",
     "not a translation", "target cut short", "source cut short", "numbers differ"});

// The runs of digits, less their leading zeros and the marks that part thousands.
std::vector<std::string> numbers_in(std::string_view text) {
  std::vector<std::string> numbers;
  int since_digits = 2;  // atoms
  for (const Atom& atom : split_atoms(text)) {
    if (atom.kind != Atom::Kind::digits) {
      since_digits += atom.is_mark() ? 1 : 2;
      continue;
    }
    const std::string digits = digits_of(atom.text);
    if (digits.size() != 3 || since_digits > 1) numbers.emplace_back();
    numbers.back() += digits;
    since_digits = 0;
  }
  for (std::string& number : numbers) number.erase(0, number.find_first_not_of('0'));
  std::erase(numbers, "");
  return numbers;
}

// A number that only one side has may be in words on the other, so each must have its own. An hour
// may be by either clock.
bool have_other_numbers(std::string_view source, std::string_view target) {
  if (zero_of(source) == 0) return false;
  const auto is_same = [](const std::string& a, const std::string& b) {
    const int one = as_count(a), other = as_count(b);
    return a == b || (std::max(one, other) < 24 && one > 0 && std::abs(one - other) == 12);
  };
  const auto has_own = [&](const auto& ours, const auto& theirs) {
    return std::ranges::any_of(ours, [&](const std::string& a) {
      return std::ranges::none_of(theirs, [&](const std::string& b) { return is_same(a, b); });
    });
  };
  constexpr size_t kMostCompared = 1000;  // since each is compared with each
  const std::vector<std::string> left = numbers_in(source), right = numbers_in(target);
  return std::max(left.size(), right.size()) <= kMostCompared && has_own(left, right) &&
         has_own(right, left);
}

// The pairs that are neither empty nor the same as an earlier one, but for their spaces.
std::vector<NumberedPair> distinct_pairs(const TextCorpus& text, Bitext& bitext,
                                         std::vector<Flaw>& flaws) {
  std::vector<NumberedPair> pairs;
  std::unordered_set<std::string> seen;
  for (size_t row = 0; row < text.size(); ++row) {
    const auto source = split_words(text.source(row)), target = split_words(text.target(row));
    if (source.empty() || target.empty()) {
      flaws[row] = Flaw::empty;
    } else if (!seen.insert(fmt::format("{}\t{}", fmt::join(source, " "), fmt::join(target, " ")))
                    .second) {
      flaws[row] = Flaw::repeated;
    } else {
      pairs.push_back(NumberedPair::of(row, {text.source(row), text.target(row)}, bitext));
    }
  }
  return pairs;
}

}  // namespace

std::string_view reason_for(Flaw flaw) { return kReasons[static_cast<size_t>(flaw)]; }

size_t Cleaning::count(Flaw flaw) const { return std::ranges::count(flaws, flaw); }

std::string Cleaning::summary() const {
  std::vector<std::pair<size_t, std::string_view>> counts;
  for (size_t flaw = 1; flaw < kReasons.size(); ++flaw)
    counts.emplace_back(count(static_cast<Flaw>(flaw)), kReasons[flaw]);
  std::ranges::stable_sort(counts, std::greater(), [](const auto& each) { return each.first; });
  std::vector<std::string> parts;
  for (const auto& [pairs, reason] : counts) {
    if (pairs > 0) parts.push_back(fmt::format("{} {}", pairs, reason));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

Cleaning clean_pairs(const TextCorpus& text, const Workers* workers, Listener& listener) {
  Cleaning result{std::vector<Flaw>(text.size())};
  std::vector<Flaw>& flaws = result.flaws;
  Bitext bitext;
  const WordIndex& index = bitext.index();
  std::vector<NumberedPair> pairs = distinct_pairs(text, bitext, flaws);
  // What one test takes out does not mislead the next.
  const auto take_out = [&](Flaw flaw, const std::vector<bool>& found) {
    for (size_t i = 0; i < pairs.size(); ++i) flaws[pairs[i].row] = found[i] ? flaw : Flaw::none;
    std::erase_if(pairs, [&](const NumberedPair& pair) { return flaws[pair.row] != Flaw::none; });
  };
  take_out(Flaw::untranslated, find_untranslated(pairs, text, index));
  for (const int side : {kSourceSide, kTargetSide})
    take_out(Flaw::wrong_script, find_other_scripts(pairs, side, index));

  result.has_judged_meaning = pairs.size() >= kFewestPairsToJudge;
  for (const int side : {kSourceSide, kTargetSide}) {
    if (result.has_judged_meaning)
      take_out(Flaw::wrong_language, find_other_languages(pairs, side, index));
  }
  if (result.has_judged_meaning && !pairs.empty()) {
    const auto began = std::chrono::steady_clock::now();
    const std::vector<Links> links = learn_links(pairs, bitext, workers, listener);
    result.link_seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    const std::vector<Flaw> found = find_mismatches(pairs, links, text, bitext, workers);
    for (size_t i = 0; i < pairs.size(); ++i) flaws[pairs[i].row] = found[i];
  }
  for (const NumberedPair& pair : pairs) {
    if (flaws[pair.row] == Flaw::none &&
        have_other_numbers(text.source(pair.row), text.target(pair.row)))
      flaws[pair.row] = Flaw::numbers_differ;
  }
  return result;
}

}  // namespace regard
