#include "serve/routes/operation.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "regard/version.h"
#include "serve/embedded.h"

namespace regard::serve {
namespace {

Json schema_of(const FieldRule& rule) {
  using enum FieldRule::Type;
  Json schema{{"description", rule.help}, {"type", "string"}};
  if (rule.type == count || rule.type == number) {
    schema["type"] = rule.type == count ? "integer" : "number";
    schema["minimum"] = static_cast<int>(rule.range.least);
    schema["maximum"] = static_cast<int>(rule.range.most);
  } else if (rule.type == texts) {
    schema["type"] = Json::array({"string", "array"});
    schema["items"]["type"] = "string";
  } else if (rule.type == toggle) {
    schema["type"] = "boolean";
  } else if (rule.type == picture || rule.type == file) {
    schema["format"] = "binary";
  } else if (!rule.choices.empty()) {
    schema["enum"] = rule.choices;
  }
  return schema;
}

// What JSON may hold beyond a form: null for a field that is left out, and a count in a string.
Json json_schema_of(const FieldRule& rule) {
  Json schema = schema_of(rule);
  if (rule.role == FieldRule::Role::required) return schema;
  Json& type = schema["type"];
  if (!type.is_array()) type = Json::array({type});
  type.push_back("null");
  if (!rule.choices.empty()) schema["enum"].push_back(nullptr);
  if (rule.type == FieldRule::Type::count) {
    schema["type"].push_back("string");
    schema["pattern"] = "^[0-9]+$";
  }
  return schema;
}

Json body_of(const Operation& operation, Json (*describe)(const FieldRule&)) {
  Json schema{{"type", "object"}};
  for (const FieldRule& rule : operation.fields) {
    schema["properties"][rule.name] = describe(rule);
    if (rule.role == FieldRule::Role::required) schema["required"].push_back(rule.name);
  }
  return {{"schema", schema}};
}

void complete(Json& post, const Operation& operation) {
  post["requestBody"]["required"] = true;
  Json& content = post["requestBody"]["content"];
  if (!operation.reads_pictures && operation.path != kUploadPath) {
    content["application/json"].update(body_of(operation, json_schema_of));
    content["application/x-www-form-urlencoded"] = body_of(operation, schema_of);
  }
  content["multipart/form-data"] = body_of(operation, schema_of);
  for (const char* status : {"400", "413", "415", "429"}) {
    post["responses"][status]["$ref"] = fmt::format("#/components/responses/{}", status);
  }
}

}  // namespace

std::string describe_api(std::span<const Operation> operations, bool needs_key) {
  Json api = Json::parse(kOpenApiText);
  api["info"]["version"] = std::string(version());
  Json paths = Json::object();
  for (const auto& entry : api["paths"].items()) {
    const auto operation = std::ranges::find(operations, entry.key(), &Operation::path);
    const bool is_post = entry.value().contains("post");
    if (is_post && operation == operations.end()) continue;
    Json& method = (paths[entry.key()] = entry.value()).front();
    if (is_post) complete(method, *operation);
    if (!needs_key) method.erase("security");
    if (method.contains("security"))
      method["responses"]["401"]["$ref"] = "#/components/responses/401";
    method["responses"]["403"]["$ref"] = "#/components/responses/403";
  }
  api["paths"] = std::move(paths);
  return api.dump(1);
}

}  // namespace regard::serve
