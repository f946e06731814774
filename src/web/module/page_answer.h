#pragma once

#include <nlohmann/json.hpp>

#include "engine/results_json.h"
#include "regard/model.h"

namespace regard::web {

// What the server's /page/translate would answer, for the page that holds its own model.
Json answer_for_page(const Model& model, const Json& question);

}  // namespace regard::web
