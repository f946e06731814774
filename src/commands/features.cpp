#include <array>
#include <filesystem>
#include <map>

#include "base/fail.h"
#include "commands/commands.h"
#include "io/output_file.h"
#include "vision/encoder_store.h"
#include "vision/feature_source.h"
#include "vision/image_library.h"
#include "vision/pictures.h"

namespace regard {
namespace {

struct FeatureSettings {
  std::vector<std::string> images;
  std::string output;
  std::string encoder = kDefaultEncoder;
  bool pixels = false;
  MachineSettings machine;

  void declare(SettingList& list) {
    list.group("Files");
    list.add("image", images, "IMAGE", "Pictures, or folders of them; the flag may be left out");
    list.add("output", output, "FOLDER", "It gets NAME.npy for each picture's NAME");
    list.add("image-encoder", encoder, "NAME|FILE", "As in `train`");
    list.add("pixels", pixels,
             "Write what the encoder would be shown, in the place of its features");
    machine.declare(list);
  }
};

std::vector<std::string> output_files(std::span<const std::string> pictures,
                                      const std::filesystem::path& folder) {
  std::map<std::string, std::string> taken;
  std::vector<std::string> files;
  for (const std::string& picture : pictures) {
    files.push_back((folder / (std::filesystem::path(picture).filename() += ".npy")).string());
    if (const auto [earlier, is_new] = taken.emplace(files.back(), picture); !is_new) {
      refuse("{} and {} would both be written to {}; give them in two commands", earlier->second,
             picture, files.back());
    }
  }
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) refuse("cannot make the folder {}: {}", folder.string(), error.message());
  return files;
}

// A fault in writing ends the command, where one in reading would pass over the picture.
void write_array(const std::string& path, const std::string& bytes) try {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
} catch (const InputError& error) {
  throw Error(error.what());
}

void run_features(const Options& options, Listener& listener) {
  const auto settings = read_settings<FeatureSettings>(options);
  if (settings.images.empty()) refuse("name the pictures, or their folder, after the flags");
  require(!settings.output.empty(), "the folder to write to", "--output FOLDER");
  const std::vector<std::string> pictures =
      with_folders_opened(settings.images, "", false, listener);
  image_library();
  const std::unique_ptr<ResNet> encoder =
      settings.pixels ? nullptr : find_encoder(settings.encoder, listener);
  const std::vector<std::string> files = output_files(pictures, settings.output);
  // The first file stands for the folder, so that a second run of the command is refused at once.
  const FileLock lock(files.front());
  PictureReader reader(encoder.get(), {}, settings.machine, &listener);
  reader.for_each(pictures.size(), [&](int i, int worker) {
    std::string bytes;
    if (encoder) {
      const std::vector<float> features = reader.extractor()->features_of({pictures[i]}, worker);
      bytes = as_npy("<f4", std::array{ResNet::kGridSide, ResNet::kGridSide, encoder->depth()},
                     std::as_bytes(std::span(features)));
    } else {
      const std::vector<uint8_t> pixels = read_picture({pictures[i]});
      bytes = as_npy("|u1", std::array{ResNet::kPictureSide, ResNet::kPictureSide, 3},
                     std::as_bytes(std::span(pixels)));
    }
    write_array(files[i], bytes);
  });
  if (!reader.losses().empty()) refuse("{}; the others are written", reader.losses());
}

}  // namespace

const Command kFeaturesCommand{"features",
                               "Write the image encoder's features for pictures",
                               "regard features --output features photos/",
                               describe_settings<FeatureSettings>,
                               run_features,
                               "image"};

}  // namespace regard
