#pragma once

#include <string>
#include <string_view>

#include "io/safetensors.h"
#include "model_file/model_file.h"

namespace regard::web {

// The server's page as one file that needs no other, with the model and the decoder inside. Refuses
// a model that a page cannot run, and fails if the decoder was not installed with the program.
std::string as_exported_page(const ModelFile& model, const SafetensorsFile& file,
                             const std::string& title);

// The server's index.html with its style and scripts, and page/client.js in the place of its own.
// cmake/Page.cmake writes the definition.
extern const std::string_view kPageText;

}  // namespace regard::web
