#include "vision/pictures.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "backend/cpu/cpu.h"
#include "base/fail.h"
#include "base/task_progress.h"
#include "base/wording.h"
#include "io/file_kinds.h"
#include "io/output_file.h"
#include "vision/encoder_store.h"
#include "vision/feature_source.h"

namespace regard {

void PictureSettings::declare(SettingList& list) {
  list.add("images", folder, "FOLDER", "Where the pictures are that the captions name");
  list.add(
      "image-features", features, "PATH",
      "Your own grids of features in their place: a folder of NAME.npy, or one safetensors file");
}

void PictureSettings::check() const {
  if (!folder.empty() && !std::filesystem::is_directory(folder)) {
    refuse("--images {} is not a folder; check the path", folder);
  }
}

void PictureSettings::check_output(const std::string& output,
                                   std::span<const std::string> names) const {
  std::vector<std::string> files{features};
  for (const std::string& name : names)
    files.push_back((std::filesystem::path(folder) / name).string());
  check_not_among("--output", output, files);
  if (is_named_like_picture(output) || is_named_like_feature_file(output)) {
    refuse(
        "--output {} is named like a picture or its features, but would hold text; choose another "
        "name",
        output);
  }
}

void PictureChoice::declare(SettingList& settings) {
  settings.add("list", list, "FILE", "Take only the pictures that this names, one a line");
  settings.add("split", split, "NAME",
               "Take only this part of Karpathy's JSON: train, val or test");
}

void PictureChoice::apply(CaptionFile& captions, const std::string& file,
                          const ReadOptions& options) const {
  std::vector<Caption>& all = captions.captions;
  if (!split.empty()) {
    std::erase_if(all, [&](const Caption& caption) { return caption.split != split; });
    if (all.empty()) refuse("{} has no pictures in a split named {}", file, excerpt(split));
  }
  if (list.empty()) return;
  const std::vector<std::string> names = read_image_list(list, options);
  std::set<std::string> missing(names.begin(), names.end());
  std::erase_if(all, [&](const Caption& caption) { return !missing.contains(caption.image); });
  if (all.empty())
    refuse("{} has none of the pictures that {} names, such as {}", file, list, excerpt(names[0]));
  for (const Caption& caption : all) missing.erase(caption.image);
  if (missing.empty()) return;
  captions.warnings.push_back(fmt::format("{} names {} that {} lacks, such as {}", list,
                                          counted(missing.size(), "picture"), file,
                                          excerpt(*missing.begin())));
}

std::vector<std::string> with_folders_opened(std::span<const std::string> names,
                                             const std::string& base, bool features,
                                             Listener& listener) {
  namespace fs = std::filesystem;
  std::vector<std::string> files;
  for (const std::string& name : names) {
    if (std::error_code ignored; !fs::is_directory(fs::path(base) / name, ignored)) {
      files.push_back(name);
      continue;
    }
    std::set<std::string> inside;
    std::set<std::string> others;
    for (const auto& entry : fs::directory_iterator(fs::path(base) / name)) {
      const std::string file = entry.path().filename().string();
      const bool is_wanted =
          features ? is_named_like_feature_file(file) : is_named_like_picture(file);
      if (!file.starts_with('.'))
        (is_wanted ? inside : others)
            .insert((fs::path(name) / file).lexically_normal().generic_string());
    }
    if (inside.empty()) {
      refuse("the folder {} has no {} files", (fs::path(base) / name).string(),
             features ? ".npy or .safetensors" : "JPEG, PNG or WebP");
    }
    if (!others.empty()) {
      listener.warn(fmt::format("passed over {} of other kinds, or folders, such as {}",
                                counted(others.size(), "file"), *others.begin()));
    }
    files.insert(files.end(), inside.begin(), inside.end());
  }
  return files;
}

PictureReader::PictureReader(const ResNet* encoder, const PictureSettings& where,
                             const MachineSettings& machine, Listener* listener)
    : encoder_(encoder), backend_(machine.on_the_processor().make_backend()), listener_(listener) {
  where.check();
  if (encoder == nullptr || !where.features.empty()) {
    source_ = stored_features(where.features);
    return;
  }
  source_ = std::make_unique<Extractor>(
      *encoder, make_cpu_image_network(encoder->steps(), ResNet::kPictureSide, backend_.bf16),
      machine.thread_count(), where.folder);
}

PictureReader::PictureReader(const ModelFile& model, const PictureSettings& where,
                             const MachineSettings& machine, Listener* listener)
    : PictureReader(model.image_encoder.get(), where, machine, listener) {
  expect_depth(model.settings.feature_size);
}

std::string PictureReader::use_cache(const std::string& folder) {
  const std::filesystem::path place =
      (folder.empty() ? cache_folder() / "features" : std::filesystem::path(folder)) /
      fmt::format("resnet{}-{:016x}-{}", encoder_->layers(), encoder_->fingerprint(),
                  backend_.bf16 ? "bf16" : "fp32");
  extractor()->cache_in(place);
  return place.string();
}

void PictureReader::for_each(size_t count, const std::function<void(int, int)>& job) {
  constexpr size_t kMostNamed = 100;
  Listener silent;
  Listener& listener = listener_ != nullptr ? *listener_ : silent;
  const TaskProgress progress(listener, "pictures");
  const size_t together = group_size();
  for (size_t first = 0; first < count; first += together) {
    std::vector<std::string> faults(std::min(together, count - first));
    const auto attempt = [&](int i, int worker) {
      try {
        job(static_cast<int>(first) + i, worker);
      } catch (const InputError& error) {
        faults[i] = error.what();
      }
    };
    if (backend_.workers) backend_.workers->run(static_cast<int>(faults.size()), attempt);
    for (int i = 0; !backend_.workers && i < std::ssize(faults); ++i) attempt(i, 0);

    asked_ += faults.size();
    for (const std::string& fault : faults) {
      if (!fault.empty() && listener_ == nullptr) throw InputError(fault);
      if (!fault.empty() && lost_++ < kMostNamed) listener.warn(fault);
    }
    if (count > together) progress.report(std::ssize(faults) + first, static_cast<int64_t>(count));
    if (listener.stop_requested()) fail("stopped after {}", counted(asked_, "picture"));
  }
}

std::vector<FeatureMap> PictureReader::read(std::span<const Picture> pictures) {
  std::vector<FeatureMap> found(pictures.size());
  for_each(pictures.size(),
           [&](int i, int worker) { found[i] = source_->feature_map_for(pictures[i], worker); });
  for (size_t i = 0; i < pictures.size(); ++i) {
    if (found[i].depth == 0) continue;
    if (depth_ == 0) depth_ = found[i].depth;
    check_depth(found[i], depth_, pictures[i].name);
    found[i].key = FeatureMap::key_of(pictures[i].name);
  }
  return found;
}

std::vector<Picture> named_pictures(std::span<const std::string> names) {
  std::vector<Picture> pictures(names.size());
  for (size_t i = 0; i < names.size(); ++i) pictures[i].name = names[i];
  return pictures;
}

std::vector<Input> as_inputs(std::span<const FeatureMap> features) {
  std::vector<Input> inputs(features.size());
  for (size_t i = 0; i < features.size(); ++i) {
    if (features[i].depth > 0) inputs[i].features = &features[i];
  }
  return inputs;
}

std::string PictureReader::losses() const {
  return lost_ == 0 ? ""
                    : fmt::format("{} of {} could not be read", lost_, counted(asked_, "picture"));
}

}  // namespace regard
