#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "regard/model.h"

namespace regard::serve {

struct ServedModel {
  std::string name;
  std::string source, target;  // languages, or empty if unknown
  Model model;
  Options search;  // the server's own flags, which lie under a request's

  // Whether it is a model of text that knows both.
  bool has_languages() const;
  int beam_size() const;
  // Such as "en-de (en to de)".
  std::string description() const;
};

// How a request picks its model. Any of these may be empty.
struct ModelChoice {
  std::string_view name, source, target;
  bool reads_pictures = false;
};

// The models that a server offers.
class Catalog {
 public:
  // Each of `arguments` is FILE or SOURCE:TARGET=FILE. `search` has the flags for all of them.
  Catalog(std::span<const std::string> arguments, const Options& machine, const Options& search);

  std::span<const ServedModel> models() const { return models_; }
  bool has(bool reads_pictures) const;

  // Refuses a choice that fits no model, or models of different languages.
  const ServedModel& choose(const ModelChoice& choice) const;
  const ServedModel& reverse_of(const ServedModel& model) const;

  // The bodies of GET /languages and GET /models.
  std::string languages_json() const;
  std::string models_json() const;

 private:
  std::vector<ServedModel> models_;
};

// {"code": "de", "name": "German"}, with `targets` if that is not empty.
std::string language_json(const std::string& code, const std::string& targets = "");

}  // namespace regard::serve
