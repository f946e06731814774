#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/session.h"
#include "tables/captions/captions.h"
#include "vision/extractor.h"

// What the commands for pictures have in common.
namespace regard {

// Where a command finds its pictures.
struct PictureSettings {
  std::string folder;
  std::string features;

  void declare(SettingList& list);
  // Refuses a folder that is none.
  void check() const;
  // Refuses to write text over one of these pictures, or over any file that is named like one.
  void check_output(const std::string& output, std::span<const std::string> names) const;
  bool is_given() const { return !folder.empty() || !features.empty(); }
};

// Which pictures of a file of captions a command takes.
struct PictureChoice {
  std::string list;
  std::string split;

  void declare(SettingList& settings);
  // Keeps the captions that are chosen. `file` is for messages.
  void apply(CaptionFile& captions, const std::string& file, const ReadOptions& options) const;
};

// Each file, and in the place of a folder its pictures or features, by name. `base` is where
// relative names start.
std::vector<std::string> with_folders_opened(std::span<const std::string> names,
                                             const std::string& base, bool features,
                                             Listener& listener);

std::vector<Picture> named_pictures(std::span<const std::string> names);
// An empty map makes a blank input.
std::vector<Input> as_inputs(std::span<const FeatureMap> features);

// Works through pictures on all the threads. One that cannot be read gets a warning, and is
// counted; or with no listener, is refused.
class PictureReader {
 public:
  // Pictures at a time that keep one thread busy.
  static constexpr size_t kEach = 16;

  // `encoder` is null if the features are the user's own. It always runs on the processor.
  PictureReader(const ResNet* encoder, const PictureSettings& where, const MachineSettings& machine,
                Listener* listener);
  // For a model that is trained.
  PictureReader(const ModelFile& model, const PictureSettings& where,
                const MachineSettings& machine, Listener* listener);

  // An empty `folder` is the usual one. Returns where the features go.
  std::string use_cache(const std::string& folder);
  // Refuses grids of another depth from now on. By default the first grid sets it.
  void expect_depth(int depth) { depth_ = depth; }
  int depth() const { return depth_; }

  // Enough pictures to keep the threads busy.
  size_t group_size() const { return kEach * (backend_.workers ? backend_.workers->size() : 1); }
  // A picture that cannot be read gets an empty map, of depth 0.
  std::vector<FeatureMap> read(std::span<const Picture> pictures);
  // Calls job(i, worker) for each i below `count`. An InputError from it is a fault of that picture
  // alone.
  void for_each(size_t count, const std::function<void(int, int)>& job);
  // Null if the features are the user's own.
  Extractor* extractor() const { return dynamic_cast<Extractor*>(source_.get()); }

  // Empty, or like "2 of 100 pictures could not be read".
  std::string losses() const;

 private:
  const ResNet* encoder_;
  Backend backend_;
  Listener* listener_;
  std::unique_ptr<FeatureSource> source_;
  int depth_ = 0;
  size_t asked_ = 0, lost_ = 0;
};

// For a caller with no reader of its own. Refuses a picture that cannot be read.
std::vector<Translation> caption_pictures(const Session& session, std::span<const Picture> pictures,
                                          const SearchSettings& settings);

}  // namespace regard
