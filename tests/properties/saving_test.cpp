// Models survive saving.

#include "engine/search_settings.h"
#include "properties/models.h"

namespace regard::testing {
namespace {

ModelFile any_awkward_model() {
  ModelFile model = any_model(*up_to(4, awkward_line()), *any_token_kind(),
                              *up_to(4, awkward_line()), *any_token_kind());
  model.text.source_language = *awkward_line();
  model.search = read_settings<SearchSettings>(any_search()).model;
  return model;
}

RC_GTEST_PROP(AnyModel, IsReadAsItWasSaved, ()) {
  const ModelFile model = any_awkward_model();
  const std::string file = file_of(model);
  const ModelFile read = read_model(SafetensorsFile::in_memory(file, "the model"));
  RC_ASSERT(read.all_settings().all() == model.all_settings().all());
  RC_ASSERT(read.source->save() == model.source->save());
  RC_ASSERT(read.target->save() == model.target->save());
  RC_ASSERT(download<float>(read.network->weights().values()) ==
            download<float>(model.network->weights().values()));
  RC_ASSERT(file_of(read) == file);
}

RC_GTEST_PROP(AnyModel, IsRefusedIfItsFileIsCutOrHasABitChanged, ()) {
  ModelFile model = any_awkward_model();
  const std::string file = any_file_of(model);
  opened(file);
  for (const int place : *up_to(30, between(0, static_cast<int>(file.size()) - 1))) {
    std::string changed = file;
    changed[place] ^= 1 << *between(0, 7);
    RC_ASSERT_THROWS_AS(opened(changed), InputError);
    RC_ASSERT_THROWS_AS(opened(file.substr(0, place)), InputError);
  }
}

}  // namespace
}  // namespace regard::testing
