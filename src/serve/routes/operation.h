#pragma once

#include <nlohmann/json.hpp>

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "serve/batcher.h"
#include "serve/catalog.h"
#include "serve/downloads.h"
#include "serve/http/fields.h"

namespace regard::serve {

// The routes that put a model to work.

// A request whose fields have been checked.
struct Call {
  const Request& request;
  const Fields& fields;
  Options options;  // those of its fields that are settings
  const Catalog& catalog;
  const ServeSettings& settings;
  Downloads& downloads;
  bool is_for_page = false;  // which wants figures
};

// The work that a call needs, and how its outcomes become the response.
struct Plan {
  std::vector<Item> items;
  std::string kind;  // as in Job
  std::function<std::vector<Outcome>(std::span<const Item>)> run;
  std::function<Json(std::span<const Outcome>)> present;
};

constexpr std::string_view kUploadPath = "/translate_file";

struct Operation {
  std::string path;
  bool reads_pictures = false;
  std::vector<FieldRule> fields;
  Plan (*plan)(const Call& call) = nullptr;
};

Operation translate_operation(const RequestLimits& limits);
Operation file_operation();
Operation detect_operation();
Operation align_operation();
Operation caption_operation(const RequestLimits& limits);

// The rest is what they have in common.

// `own`, then a field for each setting that is declared over_http(), and then those that choose a
// model and let the client in.
std::vector<FieldRule> with_common_rules(std::vector<FieldRule> own, const SettingList& settings,
                                         bool reads_pictures);

const ServedModel& model_for(const Call& call, bool reads_pictures);
// `texts` tell the language, if the source is "auto".
Choice choose_for(const Call& call, std::span<const std::string> texts, bool may_need_none);
std::string kind_of(std::string_view job, const ServedModel& model, const Options& options);

// Refuses more than the limits allow in the fields of text.
void check_characters(const Call& call);
void check_sentences(const Call& call, size_t count);
// Attention grows with the square of a length, so it has a limit of its own.
void check_attention(std::span<const Item> items, int outputs);

// What follows the sentences of q's text at `index`: a tab and its tags, or nothing.
std::string tags_for(const Call& call, const ServedModel& model, size_t index);

// One value for a text, or all of them for a list.
inline Json shaped(bool is_list, Json values) {
  return std::move(is_list ? values : values.front());
}

extern const Wording kHttpWording;

template <class Answered>
std::vector<Outcome> as_outcomes(std::vector<Answered> answers) {
  auto values = worded(std::move(answers), kHttpWording);
  return {std::make_move_iterator(values.begin()), std::make_move_iterator(values.end())};
}

// openapi.json, completed for one server: with the operations that it offers, and their fields.
std::string describe_api(std::span<const Operation> operations, bool needs_key);

}  // namespace regard::serve
