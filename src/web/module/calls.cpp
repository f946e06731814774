// The entry points of the WebAssembly. An instance holds one model, and speaks JSON with
// package/cover.js.

#include <algorithm>
#include <cctype>
#include <optional>

#include "base/fail.h"
#include "engine/results_json.h"
#include "regard/model.h"
#include "web/module/page_answer.h"

namespace regard::web {
namespace {

std::optional<Model> opened;

std::string in_camel_case(std::string_view flag) {
  std::string name(flag);
  for (size_t dash = 0; (dash = name.find('-')) != name.npos;)
    name.replace(dash, 2, 1, static_cast<char>(std::toupper(name[dash + 1])));
  return name;
}

// The text lasts until the next call.
template <class Job>
const char* answer(const Job& job) {
  static std::string text;
  const auto with = [](const Json& reply) {
    return (text = reply.dump(-1, ' ', false, Json::error_handler_t::replace)).c_str();
  };
  try {
    return with({{"value", job()}});
  } catch (const InputError& error) {
    return with({{"error", error.what()}, {"is_input_error", true}});
  } catch (const std::bad_alloc&) {
    return R"({"error": "out of memory; lower batchSize or beamSize, or quantize the model"})";
  } catch (const std::exception& error) {
    return with({{"error", error.what()}});
  }
}

Json open_model(std::string_view bytes) {
  opened = Model::from_bytes(bytes).with_wording({in_camel_case, "put them after a tab"});
  const ModelInfo& info = opened->info();
  if (info.reads_pictures) refuse("the model describes pictures, and this package reads only text");
  Json directions = Json::array();
  for (const auto& [source, target] : opened->directions())
    directions.push_back(Json::array({source, target}));
  return {{"source_language", info.source_language},
          {"target_language", info.target_language},
          {"directions", directions},
          {"reads_tags", info.reads_tags},
          {"has_attention", info.has_attention}};
}

Options options_in(const Json& request) {
  Options options;
  for (const Json& flag : request.at("flags")) {
    const std::string name = flag[0];
    if (name == "glossary" || name == "memory" || name == "dictionary")
      refuse("--{} names a file, and this package reads none; give terms", name);
    options.add(name, flag[1]);
  }
  return options;
}

bool is_list_of_texts(const Json& list) {
  return list.is_array() && std::ranges::all_of(list, &Json::is_string);
}

Json translate(const Model& model, const Json& sources, const Options& options) {
  if (!is_list_of_texts(sources)) refuse("translate takes a string, or an array of strings");
  Json results = Json::array();
  for (const Result& result : model.translate(sources.get<std::vector<std::string>>(), options)) {
    Json& shown = results.emplace_back(as_json(result));
    shown["text"] = result.hypotheses[0].text;
    shown["confidence"] = Json(shown["hypotheses"][0]["confidence"]);
    shown["warnings"] = result.warnings;
  }
  return results;
}

Json score(const Model& model, const Json& items, const Options& options) {
  const auto is_pair = [](const Json& item) { return is_list_of_texts(item) && item.size() == 2; };
  if (!items.is_array() || !std::ranges::all_of(items, is_pair))
    refuse("score takes an array of pairs, each an array of a source and a target");
  std::vector<SourceAndTarget> pairs;
  for (const Json& item : items) pairs.push_back({item[0], item[1]});
  Json scores = Json::array();
  for (const PairScore& found : model.score(pairs, options))
    scores.push_back(found.value ? Json(*found.value) : Json());
  return scores;
}

Json call(const Json& request) {
  const Model& model = opened.value();
  if (request.at("job") == "page") return answer_for_page(model, request.at("question"));
  const auto job = request.at("job") == "score" ? score : translate;
  return job(model, request.value("items", Json()), options_in(request));
}

}  // namespace
}  // namespace regard::web

extern "C" const char* regard_open(const char* bytes, size_t size) {
  return regard::web::answer([&] { return regard::web::open_model({bytes, size}); });
}

extern "C" const char* regard_call(const char* request, size_t size) {
  return regard::web::answer(
      [&] { return regard::web::call(regard::Json::parse(request, request + size)); });
}
