#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "regard/listener.h"

namespace regard {

struct RemoteFile {
  std::vector<std::string> urls;  // the next is tried where one is not found
  std::string sha256;             // if empty, the server's word is taken, where it gives one
  int64_t size = 0;               // or 0 if it is not known
};

// Makes `path` appear whole and checked, or throws the cause alone. A broken transfer is tried
// again from where it broke, and a later call carries on from what this one left.
void download_file(const RemoteFile& remote, const std::filesystem::path& path, Listener& listener);

}  // namespace regard
