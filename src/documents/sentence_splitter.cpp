#include "documents/sentence_splitter.h"

#include <unicode/brkiter.h>
#include <unicode/utext.h>

#include <algorithm>

#include "base/fail.h"
#include "base/text_parts.h"
#include "base/unicode.h"

namespace regard {
namespace {

bool is_initial(std::string_view word) {
  if (!word.ends_with('.')) return false;
  word.remove_suffix(1);
  return split_letters(word).size() == 1 && has_only_letters(word);
}

// Those that a name or a number follows, since ICU ends no sentence before a small letter. Its own
// lists lack "Dr.", and match the ends of other words.
constexpr std::string_view kAbbreviations =
    " Dr. Prof. Mr. Mrs. Ms. Mt. St. Rev. Gen. Col. Capt. Lt. Sgt. Sen. Rep. Gov. Hon. vs. cf. "
    "DR. PROF. MR. MRS. MT. ST. VS. Fig. "
    "fig. Eq. eq. Vol. vol. pp. approx. Hr. Fr. Nr. bzw. vgl. ca. sog. inkl. evtl. ggf. Abb. Abs. "
    "MM. Mme. Mlle. Me. Pr. Ste. Sr. Sra. Srta. Dra. Dña. Ud. Sig. Dott. Avv. Ing. dhr. mevr. dr. "
    "prof. ул. им. стр. рис. проф. ";

// The languages that write "3." for "third".
constexpr std::string_view kDottedOrdinals = " de da nb nn no is fi et lv cs sk pl sl hr sr hu tr ";

bool is_small_number(std::string_view word) {
  return word.size() > 1 && word.size() <= 3 &&
         word.find_first_not_of("0123456789") == word.size() - 1;
}

// As in "Dr. Ng", "J. Smith", "z. B.", "p. 4" and "U.S. Army".
bool goes_on(std::string_view before, std::string_view after, bool dotted_ordinals) {
  before.remove_prefix(std::min(before.find_first_not_of("([\"'"), before.size()));
  if (!before.ends_with('.')) return false;
  const bool number_follows = after.front() >= '0' && after.front() <= '9';
  if (is_listed(kAbbreviations, before) || (before == "No." && number_follows)) return true;
  if (is_small_number(before)) return dotted_ordinals;
  const size_t inner_stop = before.substr(0, before.size() - 1).rfind('.');
  if (inner_stop != before.npos) return is_initial(before.substr(inner_stop + 1));
  const bool is_capital = to_case(before, LetterCase::lower) != before;
  return is_initial(before) &&
         ((is_capital && before != "I.") || is_initial(after) || number_follows);
}

// As in `"Stop!" he said`.
bool follows_quotation(std::string_view before, std::string_view after) {
  const std::string_view last = split_characters(before).back();
  const std::string_view first = split_characters(after).front();
  return std::string_view("\"')”’“»«").find(last) != before.npos &&
         to_case(first, LetterCase::upper) != first;
}

// Tokenised text is often in lower case too, where ICU ends no sentence.
bool is_lone_stop(std::string_view word) { return word == "."; }

}  // namespace

bool is_common_abbreviation(std::string_view word) { return is_listed(kAbbreviations, word); }

struct SentenceSplitter::Icu {
  std::unique_ptr<icu::BreakIterator> breaks;
  bool dotted_ordinals = false;
};

SentenceSplitter::SentenceSplitter(const std::string& language) : icu_(std::make_unique<Icu>()) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Locale locale(language.c_str());
  if (locale.isBogus() != 0) refuse("'{}' is not a language code; give one such as de", language);
  icu_->dotted_ordinals = !language.empty() && is_listed(kDottedOrdinals, locale.getLanguage());
  icu_->breaks.reset(icu::BreakIterator::createSentenceInstance(locale, status));
  if (U_FAILURE(status)) fail("ICU could not load its sentence rules: {}", u_errorName(status));
}

SentenceSplitter::~SentenceSplitter() = default;

std::vector<std::string_view> SentenceSplitter::split(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUTextPointer utf8(
      utext_openUTF8(nullptr, text.data(), static_cast<int64_t>(text.size()), &status));
  icu::BreakIterator& breaks = *icu_->breaks;
  breaks.setText(utf8.getAlias(), status);
  if (U_FAILURE(status)) fail("ICU could not read the text: {}", u_errorName(status));

  std::vector<std::string_view> sentences;
  std::string_view last_word;
  for (int32_t start = 0, end = 0; (end = breaks.next()) != icu::BreakIterator::DONE; start = end) {
    for (bool first = true;
         const std::string_view word : split_words(text.substr(start, end - start))) {
      const bool begins =
          first ? last_word.empty() || !(goes_on(last_word, word, icu_->dotted_ordinals) ||
                                         follows_quotation(last_word, word))
                : is_lone_stop(last_word) && has_only_letters(split_letters(word)[0]);
      if (begins) sentences.push_back(word);
      sentences.back() = spanning(sentences.back(), word);
      last_word = word;
      first = false;
    }
  }
  return sentences;
}

bool SentenceSplitter::ends_sentence(std::string_view text) {
  constexpr std::string_view kNext = "Next";
  const std::string extended = fmt::format("{} {}", text, kNext);
  return split(extended).back() == kNext;
}

}  // namespace regard
