#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "faithful/conventions.h"
#include "faithful/spans.h"

namespace regard {

// A source's words in the light of the training pairs: which case each would usually have, and
// which are names or unknown.
class SourceWords {
 public:
  // It looks at the text outside the `spans`. All three must outlive it.
  SourceWords(std::string_view text, std::span<const Span> spans, const Conventions& conventions);

  bool is_in_capitals() const { return style_ == Style::capitals; }
  // The names, unknown words and strange characters, which are better kept than translated.
  // If `is_strict`, so is any word that the network would have to guess at.
  std::vector<Span> find_spans(bool is_strict) const;
  // The rare words whose translation is known. Each is a name or a term.
  std::vector<std::pair<Span, std::string_view>> find_rare_words() const;
  // A part of the text, with plain marks and each word in its usual case.
  std::string plain(std::string_view part) const;

  int words() const;
  int unknown_words() const;

 private:
  enum class Style { plain, title, capitals };
  struct Word {
    WordCase shape = WordCase::none;
    std::string key;
    std::optional<KnownWord> known;
    bool is_free = false;  // in no span
    bool is_first = false;
    bool follows_title = false;  // such as "Dr."
  };

  Style find_style() const;
  // Whether its capital tells nothing.
  bool hides_case(const Word& word) const { return word.is_first || style_ != Style::plain; }
  std::optional<KnownWord> relative_of(const Word& word) const;
  bool is_strange(std::string_view characters) const;
  // Whether it has a capital that it usually lacks.
  bool is_raised(const Word& word) const;
  std::optional<SpanKind> kind_of(size_t atom) const;
  size_t next_part_of_name(size_t atom) const;
  bool leads_name(size_t atom) const;
  // The last atom of the name that this one starts.
  size_t end_of_name(size_t atom) const;
  std::string usual_form(size_t atom) const;

  const Conventions& conventions_;
  std::vector<Atom> atoms_;
  std::vector<Word> words_;  // for each atom
  Style style_ = Style::plain;
  bool has_small_words_ = false;
};

}  // namespace regard
