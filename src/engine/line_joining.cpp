#include <algorithm>

#include "base/text_parts.h"
#include "documents/lines.h"
#include "engine/line.h"
#include "tokenize/subwords.h"

namespace regard {
namespace {

// One token, which attends to itself.
Translation as_translation(std::string_view source, const std::string& output,
                           const Translator& translator) {
  const SearchSettings& settings = translator.settings();
  const bool has_subwords = translator.target().kind() == TokenKind::subword;
  const auto as_piece = [&](std::string_view text) {
    return has_subwords ? to_sentencepiece_text(text) : std::string(text);
  };
  Translation translation;
  Hypothesis& found = translation.value.hypotheses.emplace_back(
      Hypothesis{.text = output, .tokens = {as_piece(output)}});
  if (settings.attention_weights) {
    found.attention.assign(2, {.weights = {1}});
    translation.value.source_tokens = {as_piece(source)};
  }
  if (!settings.alignments) return translation;
  const auto sources = std::ssize(split_units(source, settings.units.source));
  const auto targets = std::ssize(split_units(output, settings.units.target));
  found.alignment.emplace();
  for (int t = 0; t < targets; ++t)
    found.alignment->push_back({static_cast<int>(t * sources / targets), t});
  for (const Link link : settings.has_markup() ? *found.alignment : Links())
    found.attention.push_back({link.source, {1}});
  return translation;
}

// Where the units of each new part of a text are counted from.
class UnitCounter {
 public:
  explicit UnitCounter(Unit unit) : unit_(unit) {}

  int add(std::string_view gap, std::string_view part) {
    const bool goes_on = unit_ == Unit::word && gap.empty() && count_ > 0 && !part.empty();
    const int first = count_ - (goes_on ? 1 : 0);
    count_ = first + static_cast<int>(split_units(part, unit_).size());
    return first;
  }
  int count() const { return count_; }

 private:
  Unit unit_;
  int count_ = 0;
};

// The source's, but a sentence of Chinese needs no space after it, and any other does.
std::string_view gap_for(std::string_view gap, std::string_view source_before,
                         std::string_view output_before) {
  if (output_before.empty() || ends_wide(source_before) == ends_wide(output_before)) return gap;
  return ends_wide(output_before) ? "" : gap.empty() ? " " : gap;
}

void renumber_sources(Links& links, int units, const Line& line, Unit unit) {
  UnitMap map{units};
  for (int u = 0; u < units; ++u) map.tokens.push_back({u, u + 1});
  map = as_given(std::move(map), line.input.text, unit);
  for (Link& link : links) link.source = map.tokens.at(link.source).first;
  sort_links(links);
}

// Between phones there is one space already, so a word's end gets two.
std::string gap_among_symbols(std::string_view gap) { return ' ' + std::string(gap); }

// Each part gives its best output, but for the `other`, which gives that of this `rank`.
Hypothesis join_outputs(const Line& line, const Translator& translator, const Line::Part* other,
                        size_t rank) {
  const SearchSettings& settings = translator.settings();
  const bool has_symbols = settings.by_word && translator.target().kind() == TokenKind::word;
  Hypothesis whole{.alignment = settings.alignments ? std::optional(Links()) : std::nullopt};
  UnitCounter sources(settings.units.source), targets(settings.units.target);
  double length = 0;
  size_t end = 0;
  int source_tokens = 0;
  const Line::Part* last = nullptr;
  for (const Line::Part& part : line.parts) {
    const Result& result = part.translation.value;
    const Hypothesis& found = result.hypotheses[&part == other ? rank : 0];
    const std::string_view source_gap = std::string_view(line.text).substr(end, part.start - end);
    const bool follows_text = last != nullptr && !last->is_markup && !part.is_markup;
    const std::string gap(has_symbols && last != nullptr ? gap_among_symbols(source_gap)
                          : follows_text && !settings.by_word
                              ? gap_for(source_gap, line.text_of(*last), whole.text)
                              : source_gap);
    whole.text.append(gap).append(trimmed(found.text));
    whole.tokens.insert(whole.tokens.end(), found.tokens.begin(), found.tokens.end());
    whole.log_probability += found.log_probability;
    whole.confidence = settings.by_word ? whole.confidence * found.confidence
                                        : std::min(whole.confidence, found.confidence);
    // By the best outputs' lengths, so that a worse part cannot make a better whole.
    const double weight =
        part.known_output ? 0 : static_cast<double>(result.hypotheses[0].tokens.size() + 1);
    whole.score += weight * found.score;
    length += weight;

    Link first{source_tokens,
               std::max(0, static_cast<int>(whole.attention.size()) - 1)};  // over an EOS
    source_tokens += static_cast<int>(result.source_tokens.size());

    if (whole.alignment && found.alignment) {
      const Link units{sources.add(source_gap, line.text_of(part)), targets.add(gap, found.text)};
      if (settings.has_markup()) first = units;
      for (const Link link : *found.alignment)
        whole.alignment->push_back({units.source + link.source, units.target + link.target});
    }
    whole.attention.resize(first.target);
    for (const AttentionRow& row : found.attention) {
      whole.attention.push_back({row.start + first.source, row.weights,
                                 line.parts.size() == 1 ? row.place : std::nullopt});
    }
    end = part.start + part.size;
    last = &part;
  }
  whole.text += std::string_view(line.text).substr(end);
  if (whole.text == line.text) whole.text = line.input.text;
  whole.text = on_one_line(std::move(whole.text));
  whole.score = settings.model.length_penalty > 0 ? whole.score / std::max(length, 1.0)
                                                  : whole.log_probability;
  if (whole.alignment)
    renumber_sources(*whole.alignment, sources.count(), line, settings.units.source);
  return whole;
}

// The best, and then those that differ from it in one part.
std::vector<Hypothesis> join_best_outputs(const Line& line, const Translator& translator) {
  const SearchSettings& settings = translator.settings();
  struct Change {
    double loss;
    const Line::Part* part;
    size_t rank;
  };
  std::vector<Change> changes{{0, nullptr, 0}};
  for (const Line::Part& part : line.parts) {
    const std::vector<Hypothesis>& found = part.translation.value.hypotheses;
    const double weight =
        settings.model.length_penalty > 0 ? static_cast<double>(found[0].tokens.size() + 1) : 1;
    for (size_t rank = 1; rank < found.size(); ++rank)
      changes.push_back({weight * (found[0].score - found[rank].score), &part, rank});
  }
  std::ranges::stable_sort(changes, {}, &Change::loss);
  changes.resize(std::min<size_t>(changes.size(), settings.n_best));
  std::vector<Hypothesis> outputs;
  for (const Change& change : changes) {
    Hypothesis output = join_outputs(line, translator, change.part, change.rank);
    if (std::ranges::count(outputs, output.text, &Hypothesis::text) == 0)
      outputs.push_back(std::move(output));
  }
  return outputs;
}

}  // namespace

Translation join_parts(Line& line, const Translator& translator) {
  Line::Part& first = line.parts.front();
  if (line.parts.size() == 1 && !first.known_output && !first.masked)
    return std::move(first.translation);
  const SearchSettings& settings = translator.settings();
  Translation whole;
  Result& result = whole.value;
  for (Line::Part& part : line.parts) {
    if (part.known_output) {
      part.translation = as_translation(line.text_of(part), *part.known_output, translator);
      if (!part.known_attention.empty())
        part.translation.value.hypotheses[0].attention = std::move(part.known_attention);
      // Words that were taken for names, or looked up, may have needed more.
      if (part.masked && part.masked->words > 0)
        part.translation.value.hypotheses[0].confidence = 0.6;
    }
    for (Warning& warning : part.translation.warnings) {
      if (!whole.has(warning.code)) whole.warnings.push_back(std::move(warning));
    }
    const std::vector<std::string>& tokens = part.translation.value.source_tokens;
    result.source_tokens.insert(result.source_tokens.end(), tokens.begin(), tokens.end());
  }
  result.hypotheses = join_best_outputs(line, translator);
  if (!settings.attention_weights) return whole;
  if (line.parts.size() == 1 && !first.known_output) {
    result.attention_extent = first.translation.value.attention_extent;
    result.figure = first.translation.value.figure;
    return whole;
  }
  translator.add_figure(result, static_cast<int>(result.source_tokens.size()));
  // Whole rows would take the square of a long line's length.
  if (std::ssize(result.source_tokens) > settings.model.max_input_length)
    result.attention_extent = AttentionExtent::window;
  return whole;
}

}  // namespace regard
