#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "models/resnet.h"
#include "regard/listener.h"

namespace regard {

constexpr const char* kDefaultEncoder = "timm/resnet50.a1_in1k";

// $XDG_CACHE_HOME/regard, or ~/.cache/regard.
std::filesystem::path cache_folder();

// From a file, or by its name on huggingface.co, from where it is fetched once.
std::unique_ptr<ResNet> find_encoder(const std::string& file_or_name, Listener& listener);

}  // namespace regard
