#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "engine/workspaces.h"
#include "regard/model.h"

namespace regard {

// What copies of a Model share. Only the workspaces change.
struct __attribute__((visibility("hidden"))) Model::State {
  State(SafetensorsFile file, const Options& machine);
  State(std::vector<std::shared_ptr<const ModelFile>> models, const State& first);

  // Refuses an ensemble, which cannot do this `job`, and a model of pictures.
  const ModelFile& only_text_model(std::string_view job) const;

  // Members outlive the translators in the workspaces, which point to them.
  std::vector<std::shared_ptr<const ModelFile>> members;
  mutable Workspaces workspaces;
  ModelInfo info;
};

// A call works through its items in groups, so its scratch memory does not grow with their number.
template <class Item, class Visit>
void for_each_group(std::span<const Item> items, size_t together, const Visit& visit) {
  for (size_t first = 0; first < items.size(); first += together) {
    visit(items.subspan(first, std::min(together, items.size() - first)));
  }
}

// With its warnings, and its figure if it has attention.
Result as_result(Translation translation, const Translator& translator);

}  // namespace regard
