#include "documents/sentence_splitter.h"

#include <unicode/brkiter.h>
#include <unicode/uchar.h>
#include <unicode/utext.h>

#include <algorithm>

#include "base/fail.h"
#include "base/text_parts.h"
#include "base/unicode.h"
#include "documents/abbreviations.h"

namespace regard {
namespace {

// The languages that write "3." for "third".
constexpr std::string_view kDottedOrdinals = " de da nb nn no is fi et lv cs sk pl sl hr sr hu tr ";
constexpr std::string_view kOpeningMarks = " ( [ \" ' “ ‘ „ « » ¿ ¡ 「 『 （ 【 《 〈 ";
constexpr std::string_view kClosingMarks = " ) ] \" ' ” ’ “ ‘ » « 」 』 ） 】 》 〉 ";
constexpr size_t kLongestWord = 2000;  // bytes that are looked at beside a boundary

UChar32 code_of(std::string_view character) {
  return icu::UnicodeString::fromUTF8(first_character(character)).char32At(0);
}

bool is_stop(std::string_view character) {
  return character == "…" || u_hasBinaryProperty(code_of(character), UCHAR_S_TERM) != 0;
}

bool starts_small(std::string_view text) { return u_isULowercase(code_of(text)) != 0; }

bool is_initial(std::string_view word) {
  if (!word.ends_with('.')) return false;
  word.remove_suffix(1);
  return split_letters(word).size() == 1 && has_only_letters(word);
}

bool is_small_number(std::string_view word) {
  return word.size() > 1 && word.size() <= 3 &&
         word.find_first_not_of("0123456789") == word.size() - 1;
}

std::string_view without_spaces_before(std::string_view text) {
  while (!text.empty() && is_blank(first_character(text)))
    text.remove_prefix(first_character(text).size());
  return text;
}

std::string_view without_spaces_after(std::string_view text) {
  while (!text.empty() && is_blank(last_character(text)))
    text.remove_suffix(last_character(text).size());
  return text;
}

std::string_view first_word(std::string_view text) {
  text = without_spaces_before(text);
  size_t size = 0;
  while (size < std::min(text.size(), kLongestWord) &&
         !is_blank(first_character(text.substr(size))))
    size += first_character(text.substr(size)).size();
  return text.substr(0, size);
}

// The length of a note's mark at the start of `text`: [12], [a], [^note] or a superscript.
size_t note_size(std::string_view text) {
  constexpr size_t kLongestNote = 20;
  if (text.starts_with('[')) {
    const size_t end = text.substr(0, kLongestNote).find(']');
    const bool is_note =
        end != text.npos && (end <= 2 || text[1] == '^' || as_count(text.substr(1, 1)) >= 0);
    return is_note ? end + 1 : 0;
  }
  const std::string_view mark = first_character(text);
  return is_listed(" ⁰ ¹ ² ³ ⁴ ⁵ ⁶ ⁷ ⁸ ⁹ † ‡ * ", mark) ? mark.size() : 0;
}

// The end of a sentence's stop, and of the closing marks, notes and emoji that follow it.
struct Ending {
  // `stop` is the end of the stop.
  Ending(std::string_view text, size_t stop) : end(stop) {
    for (size_t size = 0; end < text.size(); end += size) {
      const std::string_view rest = text.substr(end), mark = first_character(rest);
      const std::string_view word = first_word(is_blank(mark) ? rest : "");
      size = note_size(rest);
      if (size > 0) {
        has_note = true;
      } else if (is_stop(mark) || is_closing(rest)) {
        is_enclosed = !is_stop(mark);
        size = mark.size();
      } else if (!word.empty() && stays_behind(word, text.substr(0, end))) {
        is_enclosed = true;
        size = word.end() - rest.begin();
      } else {
        break;
      }
    }
  }

  // Chinese opens the next sentence's quotation with no space before it.
  static bool is_closing(std::string_view rest) {
    const std::string_view mark = first_character(rest);
    return is_listed(kClosingMarks, mark) &&
           !(is_listed(" “ ‘ ", mark) && starts_wide(rest.substr(mark.size())));
  }

  // A word that cannot open a sentence: a French guillemet, a note, an emoji.
  static bool stays_behind(std::string_view word, std::string_view before) {
    if (word.starts_with("»")) return word.find_first_not_of("».,") == word.npos;
    if (word == "”" || word == ")") return true;
    if (word.starts_with('[')) return word.starts_with("[^") && note_size(word) == word.size();
    return !before.empty() && code_of(word) > 0x2600 &&
           u_hasBinaryProperty(code_of(word), UCHAR_EXTENDED_PICTOGRAPHIC) != 0;
  }

  size_t end;
  bool is_enclosed = false, has_note = false;
};

// As in `"Stop!" he said`, `— Стой! — сказал он` and 「止まれ！」と彼は言った.
bool is_quoted_speech(const Ending& ending, std::string_view rest) {
  std::string_view next = first_word(rest);
  if (is_listed(" — – - ", next)) return starts_small(first_word({next.end(), rest.end()}));
  if (is_listed(" , ; : ， 、 ", first_character(next))) return true;
  return ending.is_enclosed && (starts_small(next) || next.starts_with("と") ||
                                next.starts_with("って") || next.starts_with("라고"));
}

}  // namespace

class SentenceSplitter::Rules {
 public:
  explicit Rules(const std::string& language) {
    UErrorCode status = U_ZERO_ERROR;
    const icu::Locale locale(language.c_str());
    if (locale.isBogus() != 0) refuse("'{}' is not a language code; give one such as de", language);
    dotted_ordinals_ = !language.empty() && is_listed(kDottedOrdinals, locale.getLanguage());
    if (!language.empty()) abbreviations_ = abbreviations_of(locale.getLanguage());
    breaks_.reset(icu::BreakIterator::createSentenceInstance(locale, status));
    if (U_FAILURE(status)) fail("ICU could not load its sentence rules: {}", u_errorName(status));
  }

  // The offsets at which sentences end, but for the last.
  std::vector<size_t> find_ends(std::string_view text) {
    std::vector<size_t> ends;
    size_t looked = 0;
    for (const size_t stop : find_stops(text)) {
      if (stop <= looked) continue;
      const Ending ending(text, stop);
      looked = ending.end;
      if (is_end(text, stop, ending)) ends.push_back(ending.end);
    }
    return ends;
  }

 private:
  // The end of each stop that may end a sentence, in order.
  std::vector<size_t> find_stops(std::string_view text) {
    UErrorCode status = U_ZERO_ERROR;
    const icu::LocalUTextPointer utf8(
        utext_openUTF8(nullptr, text.data(), static_cast<int64_t>(text.size()), &status));
    breaks_->setText(utf8.getAlias(), status);
    if (U_FAILURE(status)) fail("ICU could not read the text: {}", u_errorName(status));
    std::vector<size_t> stops;
    for (int32_t start = 0, end = 0; (end = breaks_->next()) != icu::BreakIterator::DONE;
         start = end) {
      std::string_view sentence = without_spaces_after(text.substr(start, end - start));
      for (std::string_view mark; is_listed(kOpeningMarks, mark = last_character(sentence)) ||
                                  is_listed(kClosingMarks, mark);) {
        sentence.remove_suffix(mark.size());
      }
      if (!sentence.empty()) stops.push_back(sentence.end() - text.begin());
    }
    // ICU sees a small letter in "[a]", and ends no sentence of tokenised text in lower case.
    for (size_t at = 0; (at = text.find('.', at)) != text.npos;) {
      const bool is_alone = at > 0 && text[at - 1] == ' ' && text.substr(at).starts_with(". ");
      ++at;
      if (at < text.size() && (is_alone || text[at] == '[')) stops.push_back(at);
    }
    std::ranges::sort(stops);
    return stops;
  }

  bool is_end(std::string_view text, size_t stop, const Ending& ending) const {
    const std::string_view rest = text.substr(ending.end), next = first_word(rest);
    if (next.empty() || is_quoted_speech(ending, rest)) return false;
    std::string_view word = text.substr(stop, 0);
    while (word.begin() > text.begin() && word.size() < kLongestWord) {
      const std::string_view before = last_character({text.begin(), word.begin()});
      if (is_blank(before)) break;
      word = spanning(before, word);
    }
    // Without a space, a keyboard's stop is part of an address or a name: watch?v=abc.
    if (next.begin() == rest.begin() && last_character(word).size() == 1)
      return starts_wide(next) && word.find('/') == word.npos;
    if (word == ".") return ending.end > stop || has_only_letters(first_character(next));
    if (ending.has_note && starts_small(next)) return false;
    return ending.end > stop || !goes_on(word, next);
  }

  // As in "Dr. Ng", "J. Smith", "z. B.", "p. 4" and "U.S. Army".
  bool goes_on(std::string_view before, std::string_view after) const {
    if (!before.ends_with('.')) return false;
    while (is_listed(kOpeningMarks, first_character(before)))
      before.remove_prefix(first_character(before).size());
    const bool number_follows = after.front() >= '0' && after.front() <= '9';
    if (is_common_abbreviation(before) || abbreviations_.contains(before) ||
        (before == "No." && number_follows)) {
      return true;
    }
    if (is_small_number(before)) return dotted_ordinals_;
    const size_t inner_stop = before.substr(0, before.size() - 1).rfind('.');
    if (inner_stop != before.npos) return is_initial(before.substr(inner_stop + 1));
    const bool is_capital = to_case(before, LetterCase::lower) != before;
    return is_initial(before) &&
           ((is_capital && before != "I.") || is_initial(after) || number_follows);
  }

  std::unique_ptr<icu::BreakIterator> breaks_;
  std::set<std::string, std::less<>> abbreviations_;
  bool dotted_ordinals_ = false;
};

SentenceSplitter::SentenceSplitter(const std::string& language)
    : rules_(std::make_unique<Rules>(language)) {}

SentenceSplitter::~SentenceSplitter() = default;

std::vector<std::string_view> SentenceSplitter::split(std::string_view text) {
  std::vector<size_t> ends = rules_->find_ends(text);
  ends.push_back(text.size());
  std::vector<std::string_view> sentences;
  for (size_t start = 0; const size_t end : ends) {
    const std::string_view sentence =
        without_spaces_after(without_spaces_before(text.substr(start, end - start)));
    if (!sentence.empty()) sentences.push_back(sentence);
    start = end;
  }
  return sentences;
}

bool SentenceSplitter::ends_sentence(std::string_view text) {
  constexpr std::string_view kNext = "Next";
  const std::string extended = fmt::format("{} {}", text, kNext);
  return split(extended).back() == kNext;
}

}  // namespace regard
