#include "vision/encoder_store.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "base/fail.h"
#include "base/task_progress.h"
#include "io/output_file.h"
#include "vision/image_library.h"

namespace regard {
namespace {

namespace fs = std::filesystem;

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

void fetch(const std::string& url, const fs::path& path, Listener& listener) {
  constexpr int64_t kMostBytes = int64_t{1} << 30;
  fs::create_directories(path.parent_path());
  OutputFile file(path);
  TaskProgress progress(listener, "kB");
  int64_t received = 0;
  image_library().download(url, [&](std::string_view bytes, int64_t size) {
    received += std::ssize(bytes);
    if (std::max(received, size) > kMostBytes) fail("it is over 1 GiB, so it is no ResNet");
    if (listener.stop_requested()) fail("it was stopped");
    file.write(bytes);
    progress.report(received / 1000, size / 1000);
  });
  file.commit();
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
  const fs::path path = cache_folder() / "encoders" / (file_or_name + ".safetensors");
  if (fs::exists(path)) return ResNet::from_published(path);

  const std::string mirror = environment("HF_ENDPOINT");
  const std::string url =
      fmt::format("{}/{}/resolve/main/model.safetensors",
                  mirror.empty() ? "https://huggingface.co" : mirror, file_or_name);
  image_library();  // its own refusal says more than ours would
  listener.note(fmt::format("Fetching {} into {}", file_or_name, path.parent_path().string()));
  bool arrived = false;
  try {
    fetch(url, path, listener);
    arrived = true;
    return ResNet::from_published(path);
  } catch (const std::runtime_error& error) {
    if (arrived) fs::remove(path);
    fail(
        "could not get {}: {}. To supply it by hand, download {} and give that file to "
        "--image-encoder",
        file_or_name, error.what(), url);
  }
}

}  // namespace regard
