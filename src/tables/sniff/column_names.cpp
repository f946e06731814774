#include "tables/sniff/column_names.h"

#include <unicode/locid.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>

#include "base/unicode.h"
#include "tables/names.h"

namespace regard {
namespace {

struct HeaderWords {
  ColumnRole role;
  std::string_view synonyms;
};

constexpr auto kHeaderWords = std::to_array<HeaderWords>({
    {ColumnRole::source, "source src input original quelle eingabe origen fuente entrada"},
    {ColumnRole::target, "target tgt trg ziel cible destino"},
    {ColumnRole::reference, "reference ref gold expected referenz référence referencia"},
    {ColumnRole::output, "output prediction hypothesis ausgabe sortie salida"},
    {ColumnRole::source, "image img filename photo picture"},
    {ColumnRole::target, "caption"},
    {ColumnRole::features, "feature feat tag msd merkmale"},
    {ColumnRole::aside, "id idx index nr uid uuid key row unnamed"},
    {ColumnRole::aside, "note comment remark notiz anmerkung kommentar commentaire nota"},
    {ColumnRole::aside, "attribution author license licence url"},
    {ColumnRole::aside, "date time timestamp datum"},
    {ColumnRole::aside, "count freq frequency score weight"},
    {ColumnRole::aside, "language lang sprache langue idioma"},
    {ColumnRole::aside, "category domain split status"},
    {ColumnRole::text, "text texte texto sentence segment satz phrase frase"},
    {ColumnRole::text, "word headword term wort wörter begriff mot terme palabra"},
    {ColumnRole::text, "translation übersetzung traduction traducción traduzione"},
    {ColumnRole::text, "pronunciation pron aussprache prononciation pronunciación reading"},
    {ColumnRole::text, "ipa arpabet phone phoneme phonetic transcription"},
    {ColumnRole::text, "spelling grapheme orthography schreibung orthographe"},
    {ColumnRole::text, "transliteration romanization romanisation romanized romaji pinyin"},
    {ColumnRole::text, "lemma lemme lema lexeme base stem grundform"},
    {ColumnRole::text, "form forme forma inflection inflected"},
    {ColumnRole::text, "singular singulier"},
    {ColumnRole::text, "plural pluriel"},
    {ColumnRole::text, "name nom nombre"},
    {ColumnRole::text, "meaning definition gloss bedeutung"},
    {ColumnRole::source, "question prompt frage"},
    {ColumnRole::target, "answer response completion antwort"},
    {ColumnRole::text, "front article incorrect misspelling"},
    {ColumnRole::text, "back summary correct correction corrected"},
    {ColumnRole::text, "column col field spalte colonne"},
});

// Nearly any two letters are some language's code, so only the common ones count as a sign.
constexpr std::string_view kCommonLanguages =
    "af ar bg bn ca cs cy da de el en eo es et eu fa fi fr ga gl gu he hi hr hu hy is it ja ka kk "
    "km kn ko lt lv mk ml mr ms mt nb nl nn pl pt ro ru sk sl sq sr sv sw ta te th tl tr uk ur uz "
    "vi yo zh";

std::string display_name(const icu::Locale& language, const char* in) {
  icu::UnicodeString name;
  std::string text;
  return folded_name(language.getDisplayName(icu::Locale(in), name).toUTF8String(text));
}

using HeaderLexicon = std::map<std::string, KnownName, std::less<>>;

void add_languages(HeaderLexicon& lexicon) {
  const std::vector<std::string_view> common = split_words(kCommonLanguages);
  for (const char* const* code = icu::Locale::getISOLanguages(); *code != nullptr; ++code) {
    if (std::string_view(*code).size() != 2) continue;
    const icu::Locale language(*code);
    const auto add_name_in = [&](const char* locale) {
      const std::string name = display_name(language, locale);
      if (name != *code) lexicon.emplace(name, KnownName{*code, ColumnRole::text, *code});
    };
    add_name_in("en");
    if (std::ranges::count(common, *code) == 0) continue;
    for (const char* locale : {*code, "de", "fr", "es"}) add_name_in(locale);
    for (const char* spelling : {*code, language.getISO3Language()}) {
      lexicon.emplace(spelling, KnownName{*code, ColumnRole::text, *code, true});
    }
  }
}

const KnownName* header_word(std::string_view word) {
  static const HeaderLexicon lexicon = [] {
    HeaderLexicon words;
    for (const auto& [role, synonyms] : kHeaderWords) {
      const std::vector<std::string_view> group = split_words(synonyms);
      for (const std::string_view synonym : group) {
        words.emplace(synonym, KnownName{std::string(group.front()), role});
      }
    }
    add_languages(words);
    for (const char* code : {"id", "no"}) words[code] = {"id", ColumnRole::aside, code, true};
    return words;
  }();
  auto found = lexicon.find(word);
  if (found == lexicon.end() && word.size() > 3 && word.ends_with('s')) {
    found = lexicon.find(word.substr(0, word.size() - 1));
  }
  return found == lexicon.end() ? nullptr : &found->second;
}

}  // namespace

std::optional<KnownName> known_name(std::string_view name) {
  constexpr size_t kLongestName = 64;
  if (name.size() > kLongestName) return std::nullopt;
  std::string text = folded_name(name);
  if (text == "#") return KnownName{"id", ColumnRole::aside};
  const KnownName* code = is_language_tag(text) ? header_word(primary_language(text)) : nullptr;
  if (code != nullptr && code->is_bare_code && !text.ends_with("_id")) {
    return KnownName{text, code->role, text, true};
  }
  // What is in brackets may be anything: "English (US)".
  if (const size_t open = text.find(" ("); open != text.npos && text.ends_with(')')) {
    if (header_word(text.substr(open + 2, text.size() - open - 3)) == nullptr) text.resize(open);
  }

  KnownName known;
  for (char& c : text) {
    const bool is_digit = c >= '0' && c <= '9';
    if (is_digit) known.meaning += c;  // "text1" is not "text2"
    if (is_digit || std::string_view("_-.:/()[]#*\"'").find(c) != std::string_view::npos) c = ' ';
  }
  bool has_word = false;
  for (const std::string_view word : split_words(text)) {
    const KnownName* part = header_word(word);
    if (part == nullptr) return std::nullopt;
    known.meaning += part->meaning;
    known.role = std::max(known.role, part->role);
    if (known.language.empty()) known.language = part->language;
    has_word = has_word || !part->is_bare_code || part->role == ColumnRole::aside;
  }
  if (!has_word) return std::nullopt;
  return known;
}

bool names_language(std::string_view name, const std::string& tag) {
  if (tag.empty() || name.empty()) return false;
  const std::string folded = folded_name(name.substr(name.rfind('.') + 1));
  return folded == folded_name(tag) || folded == display_name(icu::Locale(tag.c_str()), "en");
}

}  // namespace regard
