#include "vision/encoder_store.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <fstream>
#include <vector>

#include "base/ascii.h"
#include "base/fail.h"
#include "vision/download.h"
#include "vision/image_library.h"

namespace regard {
namespace {

namespace fs = std::filesystem;

struct HubVersion {
  std::string_view name, revision = "main", sha256;
  int64_t size = 0;
};

// The encoders that the manual names mean the same weights for good.
constexpr std::array<HubVersion, 3> kPinnedEncoders{
    {{kDefaultEncoder, "767268603ca0cb0bfe326fa87277f19c419566ef",
      "773525d5821de224f8f30c33377b7a795d7863e08522698200d3217d3f2a41bb", 102'469'840},
     {"timm/resnet34.a1_in1k", "0e8757122c4c09b15fb9300c0fd09b3fe89e28bf",
      "829a220f9529d2b1ffdc8719d3273463001e0daf411eaf1916865d9db62c0ed2", 87'278'522},
     {"timm/resnet18.a1_in1k", "491b427b45c94c7fb0e78b5474cc919aff584bbf",
      "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612", 46'807'446}}};

HubVersion hub_version(const std::string& name) {
  const auto pinned = std::ranges::find(kPinnedEncoders, name, &HubVersion::name);
  return pinned != kPinnedEncoders.end() ? *pinned : HubVersion{name};
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// "owner/model".
bool is_hub_name(const std::string& name) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.' || c == '/';
  };
  return std::ranges::all_of(name, is_plain) && std::ranges::count(name, '/') == 1 &&
         std::isalnum(static_cast<unsigned char>(name.front())) != 0 && !name.ends_with('/') &&
         name.find("..") == name.npos && !name.ends_with(".safetensors");
}

bool hub_is_offline() {
  const std::string value = ascii_lower(environment("HF_HUB_OFFLINE"));
  return value == "1" || value == "true" || value == "yes" || value == "on";
}

// Where Hugging Face's own clients would have put it.
fs::path in_hub_cache(const HubVersion& version) {
  fs::path cache = environment("HF_HUB_CACHE");
  if (cache.empty()) {
    const fs::path home = environment("HF_HOME");
    cache = (home.empty() ? cache_folder().parent_path() / "huggingface" : home) / "hub";
  }
  std::string folder = fmt::format("models--{}", version.name);
  cache /= folder.replace(folder.find('/'), 1, "--");
  fs::path blob = cache / "blobs" / version.sha256;
  if (std::error_code absent; fs::is_regular_file(blob, absent)) return blob;
  std::string commit(version.revision);
  std::ifstream(cache / "refs" / version.revision) >> commit;
  return cache / "snapshots" / commit / "model.safetensors";
}

// The first is where a download goes.
std::vector<fs::path> places_of(const HubVersion& version) {
  const fs::path file = fmt::format("encoders/{}.safetensors", version.name);
  const fs::path home = environment("HF_HOME");
  std::vector<fs::path> places;
  if (!home.empty()) places.push_back(home / "assets/regard" / file);
  if (home.empty() || !environment("XDG_CACHE_HOME").empty() || !environment("HOME").empty()) {
    places.push_back(cache_folder() / file);
  }
  places.push_back(in_hub_cache(version));
  return places;
}

RemoteFile on_the_hub(const HubVersion& version) {
  std::string hub = environment("HF_ENDPOINT");
  if (hub.empty()) hub = "https://huggingface.co";
  if (hub.ends_with('/')) hub.pop_back();
  const auto url = [&](std::string_view revision) {
    return fmt::format("{}/{}/resolve/{}/model.safetensors", hub, version.name, revision);
  };
  RemoteFile remote{{url(version.revision)}, std::string(version.sha256), version.size};
  // Some mirrors have only the main branch. The hash tells whether that will do.
  if (!version.sha256.empty()) remote.urls.push_back(url("main"));
  return remote;
}

}  // namespace

fs::path cache_folder() {
  const std::string named = environment("XDG_CACHE_HOME");
  if (named.empty() && environment("HOME").empty()) {
    refuse("there is no folder for a cache; set HOME or XDG_CACHE_HOME");
  }
  return (named.empty() ? fs::path(environment("HOME")) / ".cache" : fs::path(named)) / "regard";
}

std::unique_ptr<ResNet> find_encoder(const std::string& file_or_name, Listener& listener) {
  if (fs::is_regular_file(file_or_name)) return ResNet::from_published(file_or_name);
  if (!is_hub_name(file_or_name)) {
    refuse("--image-encoder {} is neither a file nor a name such as {}", file_or_name,
           kDefaultEncoder);
  }
  const HubVersion version = hub_version(file_or_name);
  const std::vector<fs::path> places = places_of(version);
  for (const fs::path& place : places) {
    if (std::error_code absent; fs::exists(place, absent))
      return ResNet::from_published(place.string());
  }

  const RemoteFile remote = on_the_hub(version);
  const std::string by_hand = fmt::format(
      "To supply it by hand, download {} and give that file to --image-encoder", remote.urls[0]);
  if (hub_is_offline()) {
    refuse("{} is in no cache, and HF_HUB_OFFLINE forbids fetching it. {}", file_or_name, by_hand);
  }
  const fs::path& path = places.front();
  image_library();  // its own refusal says more than ours would
  listener.note(fmt::format("Fetching {} into {}", file_or_name, path.parent_path().string()));
  bool arrived = false;
  try {
    download_file(remote, path, listener);
    arrived = true;
    return ResNet::from_published(path.string());
  } catch (const std::runtime_error& error) {
    if (arrived) fs::remove(path);
    fail("could not get {}: {}. {}", file_or_name, error.what(), by_hand);
  }
}

}  // namespace regard
