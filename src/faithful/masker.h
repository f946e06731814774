#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "faithful/conventions.h"
#include "faithful/glossary.h"

namespace regard {

// What is done to an output's letters, since the network read its source without them.
enum class Capitals { none, first, all };

// A span that has a stand-in. The indices are those of other spans of its text, or -1.
struct MaskedSpan {
  SpanKind kind = SpanKind::code;
  std::string given;    // as the text had it
  std::string written;  // as an output is to have it
  int after = -1;       // it may not come before that one
  int parent = -1;      // of a tag: the opening tag of the element that it is in
  int partner = -1;     // of a tag: the other end of its element
  bool is_tag = false;
  bool is_quotation_mark = false;
  bool has_space_after = false;
  bool has_capital_after = false;                      // of an opening tag, as in: Click "Open"
  bool touches_before = false, touches_after = false;  // a letter, a digit or another span
};

// A text as a network reads it: with stand-ins, plain marks, and each word in its usual case.
struct MaskedText {
  std::string text;
  std::vector<MaskedSpan> spans;
  Capitals capitals = Capitals::none;
  std::string language;  // of the output, for its capitals
  int words = 0, unknown_words = 0;
  int rare_words = 0;                           // whose translations are not the network's
  bool has_text = false;                        // to translate
  bool was_cut = false;                         // for want of stand-ins
  bool shows_terms = false, is_strict = false;  // as in its MaskOptions

  // A term whose words are not shown is read as an unknown word.
  std::string stand_in(int span) const {
    const SpanKind kind = spans[span].kind;
    return StandIn{span, kind == SpanKind::term && !shows_terms ? SpanKind::word : kind}.text();
  }
};

struct MaskOptions {
  bool protects = true;
  bool is_strict = false;   // for a second try: nothing is guessed at, shown twice, or repeated
  bool shows_terms = true;  // the network has learnt to read a term's words after its stand-in
  const Glossary* glossary = nullptr;
};

// Stands between users' text and a network of sentences. Threads may share one.
class Masker {
 public:
  explicit Masker(Conventions conventions);
  // One that also protects these.
  Masker with_patterns(std::span<const std::string> patterns) const;

  const Conventions& conventions() const { return *conventions_; }
  const SpanFinder& finder() const { return finder_; }

  MaskedText mask(std::string_view source, const MaskOptions& options = {}) const;
  // Masks only what the target has too, so that a network never learns to drop a stand-in.
  MaskedText mask_shared(std::string_view source, std::string_view target) const;
  // With the source's stand-ins for the spans that it has. Its own spans are as it gives them.
  MaskedText mask_target(std::string_view given, const MaskedText& source) const;

 private:
  MaskedText mask(std::string_view source, const MaskOptions& options,
                  std::optional<std::string_view> target) const;
  // Where each span stands in the target, or an empty view.
  std::vector<std::string_view> locate(std::span<const MaskedSpan> spans,
                                       std::string_view target) const;

  std::shared_ptr<const Conventions> conventions_;
  SpanFinder finder_;
};

// For a text that has nothing to translate: itself, but for its terms.
std::string with_terms_alone(std::string_view text, const MaskedText& masked);

}  // namespace regard
