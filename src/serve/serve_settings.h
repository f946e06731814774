#pragma once

#include <string>
#include <vector>

#include "engine/machine.h"
#include "engine/search_settings.h"
#include "settings/setting_list.h"

namespace regard::serve {

// What one request may ask for.
struct RequestLimits {
  int characters = 20'000;
  int file_characters = 1'000'000;
  int sentences = 1000;
  int beam_size = 16;
};

struct AccessSettings {
  std::string api_key;
  std::vector<std::string> hosts;
  std::vector<std::string> origins;
};

struct ServeSettings {
  std::vector<std::string> models;
  std::string config;

  std::string host = "127.0.0.1";
  int port = 5000;
  AccessSettings access;
  RequestLimits request;
  int max_body_bytes = 0;
  int max_queue = 128;
  int max_connections = 1000;
  Duration idle_timeout{30};
  int batch_size = 0;
  SearchSettings search{.use = SearchUse::serve};
  MachineSettings machine;

  void declare(SettingList& list);

  bool uses_gpu() const { return machine.device != DeviceKind::cpu; }
  int items_together() const { return batch_size > 0 ? batch_size : uses_gpu() ? 128 : 16; }
};

}  // namespace regard::serve
