#include "engine/term_files.h"

#include <filesystem>

#include "base/fail.h"
#include "formats/formats.h"
#include "io/file_kinds.h"
#include "os/files.h"

namespace regard {
namespace {

std::string stamp_of(std::span<const std::string> paths, const PairTableOptions& options) {
  std::string stamp =
      fmt::format("{} {} {}", options.encoding, options.source_language, options.target_language);
  for (const std::string& path : paths) {
    if (path == "-")
      refuse("a glossary or a memory is a file, and cannot be standard input; name one");
    std::error_code ignored;
    stamp += '\n' + std::filesystem::absolute(path, ignored).string();
    for (const std::string& file : files_in(path)) {
      stamp += fmt::format(" {} {}", std::filesystem::file_size(file, ignored),
                           os::modification_time(file));
    }
  }
  return stamp;
}

}  // namespace

Messages TermFiles::read_into(SearchSettings& settings, const PairTableOptions& options) {
  Messages messages;
  const auto read = [&](std::span<const std::string> paths, bool has_tags, const auto& visit) {
    PairTableOptions table = options;
    table.has_tags = has_tags;
    for (const std::string& path : paths) {
      const Messages more = read_pair_table(path, table, visit);
      messages.add(more.notes, more.warnings);
    }
  };
  const std::lock_guard lock(mutex_);
  if (const auto& paths = settings.glossary_paths; !paths.empty()) {
    if (const std::string stamp = stamp_of(paths, options); stamp != glossary_.stamp) {
      auto glossary = std::make_shared<Glossary>();
      read(paths, false, [&](std::string_view source, std::string_view target) {
        glossary->add(source, target);
      });
      glossary_ = {stamp, std::move(glossary)};
    }
    settings.glossary = glossary_.content;
  }
  if (const auto& paths = settings.memory_paths; !paths.empty()) {
    const bool is_for_markup = settings.has_markup() || settings.use == SearchUse::serve;
    if (const std::string stamp = stamp_of(paths, options) + (is_for_markup ? " markup" : "");
        stamp != memory_.stamp) {
      TranslationMemory::Builder memory;
      read(paths, options.has_tags, [&](std::string_view line, std::string_view target) {
        const Input source = Input::of_line(line, options.has_tags);
        memory.add(source.text, spaced_tags(source.tags), target);
        if (!is_for_markup || options.has_tags) return;
        for (const auto& [segment, translation] : as_segment_pairs(line, target))
          memory.add(segment, "", translation);
      });
      memory_ = {stamp, std::make_shared<TranslationMemory>(memory.build())};
    }
    settings.memory = memory_.content;
  }
  settings.add_terms();
  return messages;
}

PairTableOptions pair_table_options(const ModelFile& model, const std::string& encoding) {
  return {encoding, model.text.source_language, model.text.target_language, model.tags != nullptr};
}

}  // namespace regard
