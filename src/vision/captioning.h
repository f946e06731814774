#pragma once

#include <span>
#include <vector>

#include "engine/session.h"
#include "regard/picture.h"

namespace regard {

// For a caller with no reader of its own. Refuses a picture that cannot be read.
std::vector<Translation> caption_pictures(const Session& session, std::span<const Picture> pictures,
                                          const SearchSettings& settings);

}  // namespace regard
