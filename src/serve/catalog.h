#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/messages.h"
#include "engine/results_json.h"
#include "engine/session.h"
#include "serve/language_detector.h"
#include "serve/serve_settings.h"

namespace regard::serve {

struct ServedModel {
  std::string name;
  std::string source, target;  // languages, or empty if unknown
  Session session;
  SearchSettings search;  // the server's flags over the model's own, which lie under a request's

  bool reads_tags() const { return session.model().tags != nullptr; }
  bool reads_pictures() const { return session.model().settings.is_image_model(); }

  // Whether it is a model of text that knows both.
  bool has_languages() const;

  // Such as "en-de (en to de)".
  std::string description() const;
};

// How a request picks its model. Any of these may be empty.
struct ModelChoice {
  std::string_view name, source, target;
  bool reads_pictures = false;
};

struct Choice {
  const ServedModel* model = nullptr;  // none if the text is in the target's language
  std::optional<DetectedLanguage> detected;
};

// The models that a server offers.
class Catalog {
 public:
  // Each of its models is FILE or SOURCE:TARGET=FILE.
  explicit Catalog(const Layered<ServeSettings>& settings);

  std::span<const ServedModel> models() const { return models_; }
  bool has(bool reads_pictures) const;

  // Refuses a choice that fits no model, or models of different languages.
  const ServedModel& choose(const ModelChoice& choice) const;
  // The same, but the source "auto" goes by the `texts`.
  Choice choose(ModelChoice choice, std::span<const std::string> texts, bool may_need_none) const;
  bool serves(std::string_view source, std::string_view target) const;
  std::vector<DetectedLanguage> detect(std::span<const std::string> texts) const {
    return detector_.detect(texts);
  }
  const ServedModel& reverse_of(const ServedModel& model) const;

  // The bodies of GET /languages and GET /models.
  Json languages_json() const;
  Json models_json() const;

  // What there is to say of the glossaries and memories.
  const Messages& messages() const { return messages_; }

 private:
  Messages messages_;
  std::vector<ServedModel> models_;
  LanguageDetector detector_;
};

// {"code": "de", "name": "German"}
Json language_json(const std::string& code);
Json detected_json(const DetectedLanguage& language);

}  // namespace regard::serve
