#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "engine/search_settings.h"
#include "model_file/model_file.h"
#include "tables/pair_table.h"

namespace regard {

// Reads the glossaries and memories that settings name. It keeps the last of each until their files
// change, since a library's caller names them in every call. Threads may share one.
class TermFiles {
 public:
  // Gives `settings` its glossary and memory, and returns what there is to say of the files.
  Messages read_into(SearchSettings& settings, const PairTableOptions& options);

 private:
  template <class Content>
  struct Kept {
    std::string stamp;
    std::shared_ptr<const Content> content;
  };

  std::mutex mutex_;
  Kept<Glossary> glossary_;
  Kept<TranslationMemory> memory_;
};

PairTableOptions pair_table_options(const ModelFile& model, const std::string& encoding);

}  // namespace regard
