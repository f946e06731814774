#include "engine/paragraphs.h"

#include <algorithm>
#include <utility>

#include "faithful/inline_codes.h"

namespace regard {

SearchSettings for_paragraphs(SearchSettings settings, std::span<const Input> inputs,
                              bool has_attention) {
  settings.n_best = 1;
  settings.splits_sentences = true;
  settings.alignments = has_attention && std::ranges::any_of(inputs, [](const Input& input) {
                          return !find_codes(input.text).empty();
                        });
  settings.units = {Unit::slot, Unit::slot};
  return settings;
}

std::vector<Translation> translate_paragraphs(LineTranslator& translator,
                                              std::span<const Input> inputs) {
  std::vector<Translation> translations(inputs.size());
  std::vector<StrippedText> sources;
  std::vector<size_t> places;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (std::optional<Translation> known = translator.recall(inputs[i])) {
      translations[i] = *std::move(known);
    } else {
      // A word's code is best placed by a network that can point at it.
      sources.push_back(strip_codes(inputs[i].text, translator.protects_spans()));
      places.push_back(i);
    }
  }
  std::vector<Input> plain(sources.size());
  for (size_t i = 0; i < sources.size(); ++i) plain[i] = {sources[i].text};
  std::vector<Translation> found = translator(plain);
  translator.translator().each(found.size(), [&](int i, int /*worker*/) {
    Hypothesis& output = found[i].value.hypotheses.front();
    output.text = place_codes(sources[i], output.text, std::exchange(output.attention, {}));
    output.alignment.reset();
    translations[places[i]] = std::move(found[i]);
  });
  return translations;
}

}  // namespace regard
