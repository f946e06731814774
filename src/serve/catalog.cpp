#include "serve/catalog.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include <nlohmann/json.hpp>
#include "base/ascii.h"
#include "base/fail.h"
#include "base/languages.h"
#include "base/wording.h"
#include "engine/term_files.h"
#include "vision/pictures.h"

namespace regard::serve {
namespace {

// One for each pair of languages that it has, unless the `label` names one.
std::vector<Session> load_sessions(const LabelledPath& label, const ServeSettings& settings) {
  // Each of the batcher's threads works alone on its batch, so none waits for another.
  MachineSettings machine = settings.machine;
  if (!settings.uses_gpu()) machine.threads = 1;
  const Session whole(SafetensorsFile(label.path), machine);
  if (!label.languages.empty()) return {whole.between(label.languages)};
  std::vector<Session> sessions;
  for (const ModelFile& each : whole.model().each_direction())
    sessions.push_back(whole.between(each.text.languages()));
  return sessions;
}

ServedModel as_served(const Session& session, const LabelledPath& label,
                      Layered<ServeSettings> settings, Messages& messages) {
  const ModelFile& model = session.model();
  const std::string& path = label.path;
  const auto [source, target] = label.languages.empty() ? model.text.languages() : label.languages;

  settings.inherit(settings->search.model, model.search);
  SearchSettings search = settings->search;
  if (model.settings.is_image_model()) search = {search.model, SearchUse::caption};
  search.document = search.document && !model.tags;
  if (!model.settings.is_image_model()) {
    const Messages said =
        TermFiles().read_into(search, {"utf-8", source, target, model.tags != nullptr});
    messages.add(said.notes, said.warnings);
    search.use = SearchUse::translate;
  }
  // Settings that it cannot serve are refused now, and not in every request.
  try {
    session.translate(std::span<const Input>(), search);
    if (model.settings.is_image_model()) caption_pictures(session, {}, search);
  } catch (const InputError& error) {
    refuse("{}: {}", path, error.what());
  }
  return {.name = to_valid_utf8(std::filesystem::path(path).stem().string()),
          .source = with_hyphens(source),
          .target = with_hyphens(target),
          .session = session,
          .search = std::move(search)};
}

// LibreTranslate's own codes, and old ones that its clients send.
std::string standard_code(std::string_view code) {
  const std::map<std::string, std::string> aliases{
      {"zt", "zh-Hant"}, {"pb", "pt-BR"}, {"iw", "he"}, {"no", "nb"}};
  const auto found = aliases.find(ascii_lower(code));
  return found != aliases.end() ? found->second : std::string(code);
}

// How well a model's language fits the one that is asked for: 0 is not at all. "en" serves "en-GB",
// and the other way round; but "zh-Hans" does not serve "zh-Hant".
int fit_of(std::string_view known, std::string_view asked) {
  if (asked.empty() || ascii_lower(known) == ascii_lower(asked)) return 4;
  if (!is_language_code(asked)) return 0;
  const std::string ours = standard_code(known), theirs = standard_code(asked);
  const LanguageFit fit = language_fit(ours, theirs);
  if (fit != LanguageFit::general) return fit == LanguageFit::same ? 3 : 0;
  // Chinese alone is simplified, so it fits the traditional less well.
  const auto with_script = [](const std::string& code) {
    return ascii_lower(code) == "zh" ? "zh-Hans" : code;
  };
  return language_fit(with_script(ours), with_script(theirs)) >= LanguageFit::general ? 2 : 1;
}

std::string descriptions_of(std::span<const ServedModel* const> models) {
  std::vector<std::string> descriptions;
  for (const ServedModel* model : models) descriptions.push_back(model->description());
  return fmt::format("{}", fmt::join(descriptions, ", "));
}

}  // namespace

bool ServedModel::has_languages() const {
  return !reads_pictures() && !source.empty() && !target.empty();
}

std::string ServedModel::description() const {
  if (reads_pictures()) return name + " (pictures)";
  return has_languages() ? fmt::format("{} ({} to {})", name, source, target) : name;
}

Catalog::Catalog(const Layered<ServeSettings>& settings) {
  for (const std::string& argument : settings->models) {
    const LabelledPath label(argument);
    const std::vector<Session> sessions = load_sessions(label, *settings);
    for (const Session& session : sessions) {
      ServedModel served = as_served(session, label, settings, messages_);
      if (sessions.size() > 1) served.name += fmt::format("-{}-{}", served.source, served.target);
      const std::string stem = served.name;
      for (int n = 2; std::ranges::count(models_, served.name, &ServedModel::name) > 0; ++n) {
        served.name = fmt::format("{}-{}", stem, n);
      }
      if (!served.reads_pictures()) detector_.learn(session.model(), served.source, served.target);
      models_.push_back(std::move(served));
    }
  }
}

bool Catalog::has(bool reads_pictures) const {
  return std::ranges::any_of(models_, [&](const ServedModel& served) {
    return served.reads_pictures() == reads_pictures;
  });
}

const ServedModel& Catalog::choose(const ModelChoice& choice) const {
  std::vector<const ServedModel*> offered;
  for (const ServedModel& served : models_) {
    if (served.reads_pictures() == choice.reads_pictures) offered.push_back(&served);
  }
  std::vector<const ServedModel*> named = offered;
  if (!choice.name.empty()) {
    std::erase_if(named, [&](const ServedModel* served) { return served->name != choice.name; });
  }
  if (named.empty()) {
    refuse("no model of {} is called '{}'; this server has {}",
           choice.reads_pictures ? "pictures" : "text", shortened(choice.name),
           descriptions_of(offered));
  }

  const std::string_view source = choice.source == "auto" ? "" : choice.source;
  const auto fit = [&](const ServedModel* served) {
    // Where there is no other model, one that does not know its languages takes any.
    const auto side = [&](std::string_view known, std::string_view asked) {
      return known.empty() && named.size() == 1 ? 1 : fit_of(known, asked);
    };
    return side(served->source, source) * side(served->target, choice.target);
  };
  const ServedModel* best = std::ranges::max(named, {}, fit);
  if (fit(best) == 0) {
    refuse("no model goes from '{}' to '{}'; this server has {}",
           source.empty() ? "auto" : shortened(source),
           choice.target.empty() ? "any" : shortened(choice.target), descriptions_of(offered));
  }
  for (const ServedModel* other : named) {
    const bool is_alike =
        !best->target.empty() && other->source == best->source && other->target == best->target;
    if (other == best || fit(other) < fit(best) || is_alike) continue;
    refuse("several models fit; give 'source' and 'target', or 'model', to choose from {}",
           descriptions_of(offered));
  }
  return *best;
}

bool Catalog::serves(std::string_view source, std::string_view target) const {
  return std::ranges::any_of(models_, [&](const ServedModel& served) {
    const auto fits = [](std::string_view known, std::string_view asked) {
      return known.empty() || fit_of(known, asked) > 0;
    };
    return !served.reads_pictures() && fits(served.source, source) && fits(served.target, target);
  });
}

Choice Catalog::choose(ModelChoice choice, std::span<const std::string> texts,
                       bool may_need_none) const {
  constexpr double kSure = 60;
  if (choice.source != "auto") return {&choose(choice)};
  const std::vector<DetectedLanguage> found = detect(texts);
  const auto is_in_target_language = [&](const std::string& text) {
    const DetectedLanguage own = detect({&text, 1}).front();
    return fit_of((own.confidence > 0 ? own : found[0]).code, choice.target) > 0;
  };
  if (may_need_none && choice.name.empty() && !choice.target.empty() && !found.empty() &&
      found[0].confidence >= kSure && !serves(found[0].code, choice.target) &&
      std::ranges::all_of(texts, is_in_target_language)) {
    return {nullptr, found[0]};
  }
  for (const DetectedLanguage& language : found) {
    const auto fits = [&](const ServedModel& served) {
      return served.source == language.code && fit_of(served.target, choice.target) > 0 &&
             (choice.name.empty() || served.name == choice.name);
    };
    if (std::ranges::none_of(models_, fits)) continue;
    choice.source = language.code;
    return {&choose(choice), language};
  }
  const ServedModel& served = choose(choice);
  return {&served, DetectedLanguage{served.source.empty() ? "auto" : served.source}};
}

const ServedModel& Catalog::reverse_of(const ServedModel& model) const {
  if (!model.has_languages()) {
    refuse("{} does not know its languages, so it has no reverse; serve it as SOURCE:TARGET=FILE",
           model.name);
  }
  return choose({.source = model.target, .target = model.source});
}

Json Catalog::languages_json() const {
  std::map<std::string, std::vector<std::string>> targets_of;
  for (const ServedModel& served : models_) {
    if (!served.has_languages()) continue;
    targets_of[served.target];
    std::vector<std::string>& targets = targets_of[served.source];
    if (std::ranges::count(targets, served.target) == 0) targets.push_back(served.target);
  }
  Json languages = Json::array();
  for (const auto& [code, targets] : targets_of)
    languages.emplace_back(language_json(code))["targets"] = targets;
  return languages;
}

Json Catalog::models_json() const {
  const auto language = [](const std::string& code) {
    return code.empty() ? Json() : language_json(code);
  };
  Json models = Json::array();
  for (const ServedModel& served : models_) {
    models.push_back({{"name", served.name},
                      {"source", language(served.source)},
                      {"target", language(served.target)},
                      {"reads_tags", served.reads_tags()},
                      {"reads_pictures", served.reads_pictures()},
                      {"has_attention", served.session.has_attention()},
                      {"beam_size", served.search.model.beam_size}});
  }
  return models;
}

Json detected_json(const DetectedLanguage& language) {
  return {{"confidence", static_cast<int>(language.confidence)}, {"language", language.code}};
}

Json language_json(const std::string& code) {
  return {{"code", code}, {"name", language_name(code)}};
}

}  // namespace regard::serve
