#include "vision/pictures.h"

#include <algorithm>

#include "engine/c/c_interface.h"
#include "engine/model_state.h"

namespace regard {
namespace {

std::vector<FeatureMap> read_in_workspace(const Session& session,
                                          std::span<const Picture> pictures) {
  const Workspaces::Loan space = session.workspaces().borrow();
  if (!space->pictures) {
    MachineSettings machine = session.workspaces().machine();
    if (!space->backend->device && !space->backend->workers) machine.threads = 1;
    space->pictures =
        std::make_shared<PictureReader>(session.model(), PictureSettings(), machine, nullptr);
  }
  return space->pictures->read(pictures);
}

}  // namespace

std::vector<Translation> caption_pictures(const Session& session, std::span<const Picture> pictures,
                                          const SearchSettings& settings) {
  session.expect_pictures();
  const size_t together = PictureReader::kEach * session.workspaces().machine().thread_count();
  std::vector<Translation> captions;
  do {
    const auto group =
        pictures.subspan(captions.size(), std::min(together, pictures.size() - captions.size()));
    const std::vector<FeatureMap> features = read_in_workspace(session, group);
    std::ranges::move(session.translate(as_inputs(features), settings),
                      std::back_inserter(captions));
  } while (captions.size() < pictures.size());
  for (size_t i = 0; i < pictures.size(); ++i) captions[i].value.source = pictures[i].name;
  return captions;
}

std::vector<Result> Model::caption(std::span<const Picture> pictures,
                                   const Options& options) const {
  const Session& session = state_->session;
  const auto settings =
      read_settings(options, SearchSettings{session.model().search, SearchUse::caption});
  return worded(caption_pictures(session, pictures, settings), state_->wording);
}

}  // namespace regard

regard_status regard_caption(const regard_model* model, const char* const* paths, size_t count,
                             const char* const* options, regard_results** results) {
  using namespace regard::c;
  return make_list(results, [&] {
    return given(model, "model")
        ->model.caption(regard::named_pictures(as_strings(paths, count, "paths")),
                        as_options(options));
  });
}

regard_status regard_caption_bytes(const regard_model* model, const void* const* files,
                                   const size_t* sizes, size_t count, const char* const* options,
                                   regard_results** results) {
  using namespace regard::c;
  return make_list(results, [&] {
    std::vector<regard::Picture> pictures(count);
    for (size_t i = 0; i < count; ++i) {
      const auto* bytes = static_cast<const char*>(given(given(files, "files")[i], "a file"));
      pictures[i] = {fmt::format("the picture at index {}", i),
                     std::string_view(bytes, given(sizes, "sizes")[i])};
    }
    return given(model, "model")->model.caption(pictures, as_options(options));
  });
}
