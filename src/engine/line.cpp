#include "engine/line.h"

#include <algorithm>

#include "base/text_parts.h"
#include "faithful/segments.h"

namespace regard {
namespace {

std::vector<Segment> segments_of(std::string_view text, const Masker& masker,
                                 const WordList& words) {
  return split_line(text, masker.finder().find(text), words, masker.conventions().most_sentences);
}

void set_parts(Line& line, std::span<const Segment> segments) {
  line.parts.clear();
  for (const auto& [text, is_markup] : segments) {
    line.parts.push_back(
        {static_cast<size_t>(text.data() - line.text.data()), text.size(), is_markup});
    if (is_markup) line.parts.back().known_output = text;
  }
}

// Sentences that the prefix has finished are as it gives them, and the next one takes the rest.
void share_out_prefix(Line& line, const Masker& masker) {
  const std::string_view prefix = line.input.prefix;
  const std::vector<Segment> typed = segments_of(prefix, masker, masker.conventions().target_words);
  for (size_t i = 0; i < std::min(typed.size(), line.parts.size()); ++i) {
    Line::Part& part = line.parts[i];
    const std::string_view rest(typed[i].text.begin(), prefix.end());
    if (part.is_markup && !rest.starts_with(line.text_of(part))) {
      // It is written otherwise than the source, so the sentence that follows must hold it all.
      if (i + 1 < line.parts.size()) {
        line.parts[i + 1].prefix = rest;
        line.parts[i + 1].size += line.parts[i + 1].start - part.start;
        line.parts[i + 1].start = part.start;
        line.parts.erase(line.parts.begin() + static_cast<ptrdiff_t>(i));
      }
      return;
    }
    if (part.is_markup) continue;
    const bool is_finished = i + 1 < std::min(typed.size(), line.parts.size()) &&
                             !typed[i].is_markup &&
                             typed[i + 1].is_markup == line.parts[i + 1].is_markup;
    if (!is_finished) {
      part.prefix = rest;
      return;
    }
    part.known_output = typed[i].text;
  }
}

// A prefix that ends with a span's first word, or its first digits, can only go on with the rest.
void finish_span(std::string& prefix, const MaskedText& masked) {
  const std::vector<Atom> atoms = split_atoms(prefix);
  std::string_view rest;
  size_t most = 0;
  for (const MaskedSpan& span : masked.spans) {
    const std::string_view whole = span.written;
    if (span.is_tag || whole.empty()) continue;
    if (prefix.ends_with(whole) && whole.size() >= most) return;
    if (prefix.find(whole) != prefix.npos) continue;
    const size_t least = span.kind == SpanKind::number ? 1 : split_atoms(whole).front().text.size();
    for (const Atom& atom : atoms) {
      const std::string_view tail(atom.text.begin(), std::string_view(prefix).end());
      if (tail.size() < std::max(least, most + 1) || !whole.starts_with(tail)) continue;
      rest = whole.substr(tail.size());
      most = tail.size();
    }
  }
  prefix += rest;
}

// How many of the first atoms are one known word with marks in it, as "e-mail", "U.S." and "'em"
// are. A full stop after a known word is the sentence's, though a lexicon may have "in.".
size_t known_compound(std::span<const Atom> atoms, const TextTest& is_known) {
  constexpr size_t kMostAtoms = 12;
  size_t count = 0;
  bool is_compound = false;
  for (size_t a = 1; a < std::min(atoms.size(), kMostAtoms) && atoms[a - 1].touches(atoms[a]);
       ++a) {
    is_compound = is_compound || atoms[a].has_letters();
    const bool is_abbreviation = a == 1 && atoms[a].text == "." && !is_known(atoms[0].text);
    if ((is_compound || is_abbreviation) && is_known(spanning(atoms[0].text, atoms[a].text)))
      count = a + 1;
  }
  return count;
}

}  // namespace

Line whole_line(const Input& input) {
  return {input,
          std::string(input.text),
          {{.size = input.text.size(), .prefix = std::string(input.prefix)}}};
}

Line line_of_sentences(const Input& input, const std::string& language) {
  Line line = whole_line(input);
  const std::vector<Segment> segments =
      split_line(line.text, SpanFinder().find(line.text), {{}, language}, 1);
  if (std::ranges::count(segments, false, &Segment::is_markup) < 2) return line;
  set_parts(line, segments);
  return line;
}

Line line_of_words(const Input& input, const TextTest& spells, const TextTest& is_known) {
  Line line{input, without_invisibles(to_nfc(input.text))};
  std::vector<Atom> atoms = split_atoms(line.text);
  const auto is_inside_word = [&](size_t a) {
    return a > 0 && a + 1 < atoms.size() && atoms[a - 1].has_letters() &&
           atoms[a + 1].has_letters() && atoms[a - 1].touches(atoms[a]) &&
           atoms[a].touches(atoms[a + 1]);
  };
  std::string text = line.text;
  for (size_t a = atoms.size(); a-- > 0;) {
    if (atoms[a].text == "’" && is_inside_word(a) && !spells("’") && spells("'"))
      text.replace(atoms[a].text.data() - line.text.data(), atoms[a].text.size(), "'");
  }
  line.text = std::move(text);
  atoms = split_atoms(line.text);
  if (atoms.empty()) return whole_line({});

  const std::vector<Span> spans = SpanFinder().find(line.text);
  auto span = spans.begin();
  std::vector<Segment> segments;
  for (size_t a = 0; a < atoms.size(); ++a) {
    const std::string_view own = atoms[a].text;
    while (span != spans.end() && span->text.end() <= own.begin()) ++span;
    const bool is_kept =
        span != spans.end() && span->text.begin() <= own.begin() && span->kind != SpanKind::number;
    const bool follows_word = a > 0 && atoms[a - 1].touches(atoms[a]) && !segments.back().is_markup;
    if (const size_t count =
            is_kept || follows_word ? 0 : known_compound(std::span(atoms).subspan(a), is_known)) {
      a += count - 1;
      segments.push_back({spanning(own, atoms[a].text), false});
      continue;
    }
    const bool is_apostrophe = (own == "'" || own == "’") && is_inside_word(a);
    // The letters of "3rd" and "1990s" are no word.
    const bool ends_number = a > 0 && atoms[a - 1].kind == Atom::Kind::digits &&
                             atoms[a - 1].touches(atoms[a]) && atoms[a].is_word();
    const bool is_word = !is_kept && !ends_number && (atoms[a].has_letters() || is_apostrophe) &&
                         std::ranges::any_of(split_characters(own), spells);
    if (a > 0 && atoms[a - 1].touches(atoms[a]) && segments.back().is_markup != is_word) {
      segments.back().text = spanning(segments.back().text, own);
    } else {
      segments.push_back({own, !is_word});
    }
  }
  set_parts(line, segments);
  return line;
}

Line masked_line(const Input& input, const Masker& masker, const MaskOptions& options,
                 int most_sentences) {
  Line line{input, without_invisibles(to_nfc(input.text))};
  if (is_blank(line.text)) return whole_line({});
  set_parts(line,
            split_line(line.text, masker.finder().find(line.text),
                       masker.conventions().source_words, input.tags.empty() ? most_sentences : 0));
  share_out_prefix(line, masker);

  for (Line::Part& part : line.parts) {
    if (part.known_output) continue;
    MaskedText& masked = part.masked.emplace(masker.mask(line.text_of(part), options));
    if (!part.prefix.empty()) {  // whose numbers stay as they were typed
      finish_span(part.prefix, masked);
      const std::vector<MaskedSpan> typed = masker.mask_target(part.prefix, masked).spans;
      for (size_t i = 0; i < typed.size(); ++i) {
        if (!typed[i].given.empty()) masked.spans[i].written = typed[i].given;
      }
    }
    if (masked.has_text) continue;
    std::string output = with_terms_alone(line.text_of(part), masked);
    if (output.starts_with(part.prefix)) part.known_output = std::move(output);
  }
  return line;
}

std::vector<std::pair<std::string, std::string>> split_pair(const InputPair& pair,
                                                            const Masker& masker) {
  const auto sentences = [&](std::string_view text, const WordList& words) {
    std::vector<Segment> segments = segments_of(text, masker, words);
    std::erase_if(segments, [](const Segment& segment) { return segment.is_markup; });
    return segments;
  };
  const std::string source = without_invisibles(to_nfc(pair.source.text)),
                    target = to_nfc(pair.target);
  const std::vector<Segment> sources = sentences(source, masker.conventions().source_words);
  const std::vector<Segment> targets = sentences(target, masker.conventions().target_words);
  if (sources.size() != targets.size() || !pair.source.tags.empty() || is_blank(source))
    return {{source, target}};
  std::vector<std::pair<std::string, std::string>> pairs;
  for (size_t i = 0; i < sources.size(); ++i) {
    if (sources[i].text != targets[i].text || masker.mask(sources[i].text).has_text)
      pairs.emplace_back(sources[i].text, targets[i].text);
  }
  return pairs;
}

}  // namespace regard
