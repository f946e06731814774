#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "serve/batcher.h"
#include "serve/catalog.h"
#include "serve/http/fields.h"
#include "serve/json_text.h"
#include "serve/serve_settings.h"

// The routes that put a model to work.
namespace regard::serve {

// A request whose fields have been checked.
struct Order {
  const Fields& fields;
  Options options;  // those of its fields that are flags
  const Catalog& catalog;
  const ServeSettings& settings;
  bool is_for_page = false;  // which wants figures
};

// The work that an order needs, and how its answers become the response.
struct Plan {
  std::vector<Item> items;
  std::string kind;  // as in Job
  std::function<std::vector<Answer>(std::span<const Item>)> run;
  std::function<JsonMembers(std::span<const Answer>)> present;
};

struct Operation {
  std::string path;
  bool reads_pictures = false;
  std::vector<FieldRule> fields;
  Plan (*plan)(const Order& order) = nullptr;
};

Operation translate_operation(const RequestLimits& limits);
Operation align_operation();
Operation caption_operation(const RequestLimits& limits);

// The rest is what they have in common.

// `own`, and then the fields that choose a model and let the client in.
std::vector<FieldRule> with_common_rules(std::vector<FieldRule> own, bool reads_pictures);
std::vector<FieldRule> with_unit_rules(std::vector<FieldRule> own);

const ServedModel& model_for(const Order& order, bool reads_pictures);
std::string kind_of(std::string_view job, const ServedModel& model, const Options& options);

// Refuses more than the limits allow in the fields of text.
void check_characters(const Order& order);
void check_sentences(const Order& order, size_t count);
// Attention grows with the square of a length, so it has a limit of its own.
void check_attention(std::span<const Item> items, int outputs);

// What follows the sentences of q's text at `index`: a tab and its tags, or nothing.
std::string tags_for(const Order& order, const ServedModel& model, size_t index);

// One value for a text, or all of them for a list.
std::string shaped(bool is_list, std::span<const std::string> values);

template <class Found>
std::vector<Answer> as_answers(std::vector<Found> found) {
  return {std::make_move_iterator(found.begin()), std::make_move_iterator(found.end())};
}

}  // namespace regard::serve
