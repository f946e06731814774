#include <fmt/ranges.h>

#include <algorithm>

#include "base/ascii.h"
#include "base/fail.h"
#include "base/wording.h"
#include "model_file/model_file.h"

namespace regard {
namespace {

// 0 is not at all. "en" serves "en-GB", and the other way round.
int closeness(const std::string& known, const std::string& asked) {
  if (asked.empty() || ascii_lower(known) == ascii_lower(with_hyphens(asked))) return 2;
  return is_language_code(asked) && language_fit(known, asked) >= LanguageFit::general ? 1 : 0;
}

}  // namespace

const ModelFile* ModelFile::find_direction(const LanguagePair& languages) const {
  if (directions.empty()) return this;
  const auto found = std::ranges::find(directions, languages,
                                       [](const ModelFile& each) { return each.text.languages(); });
  return found != directions.end() ? &*found : nullptr;
}

const ModelFile& ModelFile::choose_direction(const LanguagePair& asked) const {
  if (directions.empty()) return *this;
  const auto fit = [&](const ModelFile& each) {
    return closeness(each.text.source_language, asked.source) *
           closeness(each.text.target_language, asked.target);
  };
  const ModelFile& best = *std::ranges::max_element(directions, {}, fit);
  if (fit(best) > 0 && std::ranges::count(directions, fit(best), fit) == 1) return best;

  std::vector<std::string> offered;
  bool has_two_sources = false;
  for (const ModelFile& each : directions) {
    offered.push_back(each.text.source_language + " to " + each.text.target_language);
    has_two_sources = has_two_sources || (fit(each) == fit(best) &&
                                          each.text.source_language != best.text.source_language);
  }
  const auto named = [](const char* word, const std::string& code) {
    return code.empty() ? "" : word + excerpt(code);
  };
  if (fit(best) == 0) {
    refuse("this model does not translate{}{}; it has {}", named(" from ", asked.source),
           named(" to ", asked.target), fmt::join(offered, ", "));
  }
  refuse("this model translates {}; choose with {}", fmt::join(offered, ", "),
         has_two_sources ? "--source-language and --target-language" : "--target-language");
}

void ModelFile::set_directions(std::span<const LanguagePair> pairs) {
  if (pairs.size() > kMostDirections)
    refuse("{} pairs of languages are too many for one model; the limit is {}", pairs.size(),
           kMostDirections);
  directions.clear();
  for (const auto& [from, to] : pairs)
    directions.push_back({.text = {.source_language = from, .target_language = to}});
  update_directions();
}

void ModelFile::update_directions() {
  const std::vector<std::string> targets = target_languages();
  for (ModelFile& each : directions) {
    const LanguagePair own = each.text.languages();
    each.text = text;
    each.text.source_language = own.source;
    each.text.target_language = own.target;
    each.language = static_cast<int>(std::ranges::find(targets, own.target) - targets.begin());
    each.settings = settings;
    each.source = source;
    each.target = target;
    each.tags = tags;
    each.network = network;
    each.quantized = quantized;
    each.search = search;
    each.training = training;
    each.outcome = outcome;
    each.has_met_unk = has_met_unk;
    each.fold_language = fold_language;
    each.calibration = calibration;
  }
}

std::vector<std::string> ModelFile::target_languages() const {
  std::vector<std::string> targets;
  for (const ModelFile& each : directions) {
    if (std::ranges::count(targets, each.text.target_language) == 0)
      targets.push_back(each.text.target_language);
  }
  return targets;
}

}  // namespace regard
