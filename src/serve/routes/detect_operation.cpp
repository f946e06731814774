#include "serve/routes/operation.h"

namespace regard::serve {
namespace {

Plan plan_detection(const Call& call) {
  check_characters(call);
  Json found = Json::array();
  for (const DetectedLanguage& language : call.catalog.detect(call.fields.texts("q"))) {
    if (found.empty() || language.confidence > 0) found.push_back(detected_json(language));
  }
  return {.present = [found](std::span<const Outcome> /*none*/) { return found; }};
}

}  // namespace

Operation detect_operation() {
  return {"/detect",
          false,
          {{"q", FieldRule::Type::texts, FieldRule::Role::required,
            "The text, or several in one language"},
           {.name = "api_key", .help = "If the server has one"}},
          plan_detection};
}

}  // namespace regard::serve
