#include "faithful/conventions.h"

#include <nlohmann/json.hpp>

#include "base/fail.h"
#include "base/unicode.h"

namespace regard {
namespace {

// Calls visit(name, field) for all that is stored as JSON.
void for_each_field(auto& of, const auto& visit) {
  visit("characters", of.characters);
  visit("patterns", of.patterns);
  visit("changed_classes", of.changed_classes);
  visit("changed_texts", of.changed_texts);
  visit("counted", of.counted);
  visit("number_endings", of.number_endings);
  visit("group_marks", of.numbers.groups);
  visit("decimal_marks", of.numbers.decimals);
  visit("quotation_marks", of.quotation_marks);
  visit("zero", of.numbers.zero);
  visit("keeps_names", of.keeps_names);
  visit("keeps_wordlike_names", of.keeps_wordlike_names);
  visit("capitalizes", of.capitalizes);
  visit("keeps_capitals", of.keeps_capitals);
  visit("most_sentences", of.most_sentences);
  visit("length_ratio", of.length_ratio);
  visit("repeats", of.repeats);
  visit("repeats_freely", of.repeats_freely);
}

[[noreturn]] void refuse_conventions() { refuse("what it knows of its languages is damaged"); }

bool is_short_text(std::string_view text) {
  return text.size() <= 8 && text.find_first_of("\r\n") == text.npos &&
         find_stand_in(text) == text.npos;
}

}  // namespace

std::string class_of(const Span& span) {
  constexpr std::array kNames{"own",        "frame",       "tag",    "address",
                              "line break", "placeholder", "entity", "emoji",
                              "identifier", "number",      "other",  "quotation mark"};
  if (span.shape == SpanShape::number && !marks_of(span.text)) return "time or date";
  return kNames.at(static_cast<size_t>(span.shape));
}

Atom atom_after(const Span& span, std::string_view text) {
  constexpr size_t kMostBytes = 100;
  std::string_view rest(span.text.end(), text.end());
  size_t end = std::min(rest.size(), kMostBytes);
  while (end < rest.size() && (rest[end] & 0xC0) == 0x80) ++end;
  const std::vector<Atom> atoms = split_atoms(rest.substr(0, end));
  return atoms.empty() ? Atom{rest.substr(0, 0)} : atoms.front();
}

bool Conventions::is_changed(const Span& span, std::string_view text) const {
  if (span.shape == SpanShape::own) return false;
  if (!changed_classes.empty() && changed_classes.contains(class_of(span))) return true;
  return changed_texts.contains(span.text) &&
         (span.shape != SpanShape::number || source_words.empty() ||
          counted.contains(source_words.key_of(atom_after(span, text).text)));
}

std::optional<std::string_view> Conventions::word_for(const Span& span) const {
  const auto word = changed_texts.find(span.text);
  if (word == changed_texts.end() || word->second.empty() || changed_classes.contains("number"))
    return std::nullopt;
  return word->second;
}

// A line of JSON, the source's words, an empty line, and the target's.
std::string Conventions::save() const {
  nlohmann::json fields{{"source_language", source_words.language()},
                        {"target_language", target_words.language()}};
  for_each_field(*this, [&](const char* name, const auto& field) { fields[name] = field; });
  return fields.dump() + '\n' + source_words.table().text() + '\n' + target_words.table().text();
}

Conventions Conventions::load(std::string_view bytes) try {
  const size_t first = bytes.find('\n'), second = bytes.find("\n\n");
  if (second == bytes.npos || !is_valid_utf8(bytes)) refuse_conventions();
  const auto fields = nlohmann::json::parse(bytes.substr(0, first), [](int depth, auto, auto&) {
    if (depth > 2) refuse_conventions();
    return true;
  });
  Conventions read{
      {SortedTable(std::string(bytes.substr(first + 1, second - first))),
       fields.at("source_language")},
      {SortedTable(std::string(bytes.substr(second + 2))), fields.at("target_language")}};
  for_each_field(read, [&](const char* name, auto& field) { fields.at(name).get_to(field); });

  const char32_t zero = read.numbers.zero;
  bool is_sound = read.most_sentences >= 0 && read.length_ratio > 0 &&
                  (zero == 0 || (zero < kFirstStandIn && zero_of(as_utf8(zero)) == zero));
  for (const auto* marks : {&read.numbers.groups, &read.numbers.decimals}) {
    for (const auto& [from, to] : *marks)
      is_sound = is_sound && is_short_text(from) && is_short_text(to);
  }
  is_sound = is_sound && (read.quotation_marks.empty() || read.quotation_marks.size() == 2) &&
             std::ranges::all_of(read.quotation_marks, is_short_text);
  if (!is_sound || find_stand_in(bytes.substr(first)) != bytes.npos) refuse_conventions();
  return read;
} catch (const nlohmann::json::exception&) {
  refuse_conventions();
}

// Small numbers are often written out, and tokenised corpora spell their punctuation as entities.
Conventions Conventions::assumed(const std::string& source_language,
                                 const std::string& target_language) {
  Conventions assumed{{{}, source_language}, {{}, target_language}};
  for (int number = 0; number <= 20; ++number) assumed.changed_texts[std::to_string(number)];
  for (const char* entity : {"&apos;", "&quot;", "&amp;", "&#91;", "&#93;"})
    assumed.changed_texts[entity];
  return assumed;
}

}  // namespace regard
