#include "serve/catalog.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unicode/locid.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "base/ascii.h"
#include "base/fail.h"
#include "base/text_parts.h"
#include "base/wording.h"
#include "serve/http/http.h"
#include "serve/json_text.h"

namespace regard::serve {
namespace {

bool is_language_code(std::string_view text) {
  return !text.empty() && ascii_lower(text).find_first_not_of(
                              "abcdefghijklmnopqrstuvwxyz0123456789-_") == std::string::npos;
}

ServedModel load_served(const std::string& argument, const Options& machine, Options search) {
  const std::string languages = argument.substr(0, argument.find('='));
  const std::string source = languages.substr(0, languages.find(':'));
  const std::string target = languages.substr(std::min(languages.size(), source.size() + 1));
  const bool overrides =
      languages != argument && is_language_code(source) && is_language_code(target);
  const std::string path = overrides ? argument.substr(languages.size() + 1) : argument;
  const Model model = Model::load(path, machine);
  // Settings that it cannot serve are refused now, and not in every request.
  try {
    if (model.info().reads_pictures) {
      model.caption({}, search.erase("allow-unknown").erase("replace-unknown"));
    } else {
      model.translate(std::span<const std::string>(), search);
    }
  } catch (const InputError& error) {
    refuse("{}: {}", path, error.what());
  }
  return {.name = to_valid_utf8(std::filesystem::path(path).stem().string()),
          .source = overrides ? source : model.info().source_language,
          .target = overrides ? target : model.info().target_language,
          .model = model,
          .search = std::move(search)};
}

// How well a model's language fits the one that is asked for: 0 is not at all.
int fit_of(std::string_view known, std::string_view asked) {
  if (asked.empty() || ascii_lower(known) == ascii_lower(asked)) return 2;
  const auto base = [](std::string_view code) {
    return ascii_lower(code.substr(0, code.find_first_of("-_")));
  };
  // "en" serves "en-GB", and the other way round; but "zh-Hans" does not serve "zh-Hant".
  return !known.empty() && (base(known) == ascii_lower(asked) || ascii_lower(known) == base(asked));
}

std::string descriptions_of(std::span<const ServedModel* const> models) {
  std::vector<std::string> descriptions;
  for (const ServedModel* model : models) descriptions.push_back(model->description());
  return fmt::format("{}", fmt::join(descriptions, ", "));
}

}  // namespace

bool ServedModel::has_languages() const {
  return !model.info().reads_pictures && !source.empty() && !target.empty();
}

int ServedModel::beam_size() const {
  return as_count(
      (search.contains("beam-size") ? search : model.info().settings).value("beam-size"));
}

std::string ServedModel::description() const {
  if (model.info().reads_pictures) return name + " (pictures)";
  return has_languages() ? fmt::format("{} ({} to {})", name, source, target) : name;
}

Catalog::Catalog(std::span<const std::string> arguments, const Options& machine,
                 const Options& search) {
  for (const std::string& argument : arguments) {
    ServedModel served = load_served(argument, machine, search);
    const std::string stem = served.name;
    for (int n = 2; std::ranges::count(models_, served.name, &ServedModel::name) > 0; ++n) {
      served.name = fmt::format("{}-{}", stem, n);
    }
    models_.push_back(std::move(served));
  }
}

bool Catalog::has(bool reads_pictures) const {
  return std::ranges::any_of(models_, [&](const ServedModel& served) {
    return served.model.info().reads_pictures == reads_pictures;
  });
}

const ServedModel& Catalog::choose(const ModelChoice& choice) const {
  std::vector<const ServedModel*> offered;
  for (const ServedModel& served : models_) {
    if (served.model.info().reads_pictures == choice.reads_pictures) offered.push_back(&served);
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
    refuse(
        "several models fit, and languages are not detected; give 'source' and 'target', or "
        "'model', to choose from {}",
        descriptions_of(offered));
  }
  return *best;
}

const ServedModel& Catalog::reverse_of(const ServedModel& model) const {
  if (!model.has_languages()) {
    refuse("{} does not know its languages, so it has no reverse; serve it as SOURCE:TARGET=FILE",
           model.name);
  }
  return choose({.source = model.target, .target = model.source});
}

std::string Catalog::languages_json() const {
  std::map<std::string, std::vector<std::string>> targets_of;
  for (const ServedModel& served : models_) {
    if (!served.has_languages()) continue;
    targets_of[served.target];
    std::vector<std::string>& targets = targets_of[served.source];
    if (std::ranges::count(targets, served.target) == 0) targets.push_back(served.target);
  }
  std::vector<std::string> languages;
  languages.reserve(targets_of.size());
  for (const auto& [code, targets] : targets_of) {
    languages.push_back(language_json(code, json_strings(targets)));
  }
  return json_list(languages);
}

std::string Catalog::models_json() const {
  std::vector<std::string> models;
  for (const ServedModel& served : models_) {
    const ModelInfo& info = served.model.info();
    const auto language = [](const std::string& code) {
      return code.empty() ? "null" : language_json(code);
    };
    models.push_back(json_object({{"name", json_string(served.name)},
                                  {"source", language(served.source)},
                                  {"target", language(served.target)},
                                  {"reads_tags", json_boolean(info.reads_tags)},
                                  {"reads_pictures", json_boolean(info.reads_pictures)},
                                  {"has_attention", json_boolean(info.has_attention)},
                                  {"beam_size", std::to_string(served.beam_size())}}));
  }
  return json_list(models);
}

std::string language_json(const std::string& code, const std::string& targets) {
  icu::UnicodeString wide;
  std::string name;
  icu::Locale(code.c_str()).getDisplayName(icu::Locale::getEnglish(), wide).toUTF8String(name);
  JsonMembers members{{"code", json_string(code)},
                      {"name", json_string(name.empty() ? code : name)}};
  if (!targets.empty()) members.emplace_back("targets", targets);
  return json_object(members);
}

}  // namespace regard::serve
