#include "regard/version.h"

namespace regard {

std::string_view version() { return REGARD_VERSION; }

}  // namespace regard
