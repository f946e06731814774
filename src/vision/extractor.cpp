#include "vision/extractor.h"

#include <array>
#include <fstream>
#include <utility>

#include "base/fail.h"
#include "base/random.h"
#include "io/safetensors.h"
#include "os/files.h"
#include "os/process.h"
#include "vision/feature_source.h"

namespace regard {
namespace {

// Not an OutputFile: that would wait for the disk each time, and refuse a second run's same
// picture.
void put_in_cache(const std::filesystem::path& path, const std::string& bytes, int worker) {
  const std::string partial =
      fmt::format("{}.{}-{}.partial", path.string(), os::process_id(), worker);
  std::error_code error;
  if (std::ofstream(partial, std::ios::binary) << bytes << std::flush) {
    std::filesystem::rename(partial, path, error);
    if (!error) return;
  }
  std::filesystem::remove(partial, error);
  fail("cannot write features to {}; free some space, or name another folder with --feature-cache",
       path.parent_path().string());
}

template <class Decoded>
Decoded decode(const Picture& picture, Decoded (ImageLibrary::*read)(std::string_view, int) const,
               int side) {
  const ImageLibrary& library = image_library();
  std::error_code ignored;
  if (!picture.bytes && !std::filesystem::is_regular_file(picture.name, ignored)) {
    refuse("{}: there is no such file", picture.name);
  }
  const MappedFile file =
      picture.bytes ? MappedFile{nullptr, *picture.bytes} : map_file(picture.name);
  try {
    return (library.*read)(file.bytes, side);
  } catch (const std::runtime_error& error) {
    refuse("{}: {}", picture.name, error.what());
  }
}

}  // namespace

std::vector<uint8_t> read_picture(const Picture& picture) {
  return decode(picture, &ImageLibrary::pixels, ResNet::kPictureSide);
}

ImageLibrary::Preview preview_picture(const std::string& path, int longest_side) {
  return decode({path}, &ImageLibrary::preview, longest_side);
}

Extractor::Extractor(const ResNet& encoder, std::unique_ptr<ImageNetwork> network, int workers,
                     std::filesystem::path folder)
    : depth_(encoder.depth()),
      network_(std::move(network)),
      scratch_(workers),
      folder_(std::move(folder)) {
  image_library();  // its absence is no fault of one picture
}

void Extractor::cache_in(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error)
    refuse("cannot make {}: {}; name another folder with --feature-cache", folder.string(),
           error.message());
  cache_ = folder;
}

std::vector<float> Extractor::features_of(const Picture& picture, int worker) {
  return network_->run(ResNet::standardized(read_picture(picture)), scratch_[worker]);
}

FeatureMap Extractor::feature_map_of(const Picture& picture, int worker) {
  return {.rows = ResNet::kGridSide,
          .columns = ResNet::kGridSide,
          .depth = depth_,
          .held = as_halves(features_of(picture, worker))};
}

// A picture that is moved or changed gets a new place.
std::optional<std::filesystem::path> Extractor::cache_path(const std::string& name) const {
  std::error_code error;
  const std::filesystem::path path = std::filesystem::canonical(folder_ / name, error);
  if (cache_.empty() || error) return std::nullopt;
  const auto changed = os::modification_time(path.string());
  Random key = Random(changed).at(std::filesystem::file_size(path, error)).at(path.string());
  return cache_ / fmt::format("{:016x}.npy", key.bits());
}

FeatureMap Extractor::feature_map_for(const Picture& picture, int worker) {
  if (picture.bytes) return feature_map_of(picture, worker);
  const std::string& name = picture.name;
  constexpr int kSide = ResNet::kGridSide;
  const std::optional<std::filesystem::path> kept = cache_path(name);
  if (!kept) return feature_map_of({(folder_ / name).string()}, worker);
  FeatureMap cached{kSide, kSide, depth_, StoredType::f16, kept->string(), kNpyHeaderBytes};
  if (std::error_code ignored;
      std::filesystem::file_size(*kept, ignored) != kNpyHeaderBytes + 2 * cached.size()) {
    const FeatureMap fresh = feature_map_of({(folder_ / name).string()}, worker);
    put_in_cache(*kept, as_npy("<f2", std::array{kSide, kSide, depth_}, fresh.held), worker);
  }
  return cached;
}

}  // namespace regard
