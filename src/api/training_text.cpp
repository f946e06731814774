#include "api/training_text.h"

#include <algorithm>
#include <filesystem>

#include "base/fail.h"
#include "text/hold_out.h"

namespace regard {
namespace {

bool looks_like_two_tables(const TextCorpus& text) {
  const auto has_tab = [](std::string_view side) { return side.find('\t') != side.npos; };
  for (size_t i = 0; i < text.size(); ++i) {
    if (!has_tab(text.source(i)) || !has_tab(text.target(i))) return false;
  }
  return true;
}

// Whether the file is what an earlier sitting of the same run wrote.
bool holds(const std::string& path, const TextCorpus& pairs) try {
  const TextCorpus found = TextCorpus::read({{path}});
  for (size_t i = 0; i < std::min(found.size(), pairs.size()); ++i) {
    if (found.source(i) != pairs.source(i) || found.target(i) != pairs.target(i)) return false;
  }
  return found.size() == pairs.size();
} catch (const InputError&) {
  return false;
}

}  // namespace

TrainingText::TrainingText(const TrainSettings& settings, const Model* base)
    : train(TextCorpus::read(
          settings.train,
          base != nullptr ? settings.reading.for_model(*base) : settings.reading.table,
          settings.guides)),
      notes(train.notes()),
      warnings(train.warnings()) {
  if (looks_like_two_tables(train)) {
    warnings.emplace_back(
        "every source and target holds a tab. Two files after one --train are source and target; "
        "for two tables, give --train twice");
  }
  if (settings.valid.empty()) return;

  TableOptions like_training = settings.reading.table;
  like_training.model_has_features = train.has_features();
  valid = TextCorpus::read(settings.valid, like_training);
  if (valid->has_features() != train.has_features()) {
    refuse("only one of {} and {} has feature tags; give both the same columns", train.name(),
           valid->name());
  }
  notes.insert(notes.end(), valid->notes().begin(), valid->notes().end());
  warnings.insert(warnings.end(), valid->warnings().begin(), valid->warnings().end());
  const size_t shared = count_overlap(train, *valid);
  notes.push_back(fmt::format(
      "Overlap:  {} of {} validation pairs have a source that occurs in training{}", shared,
      valid->size(),
      20 * shared > valid->size() ? ", so new input will score worse than they do" : ""));
}

void TrainingText::split(const TrainSettings& settings) {
  if (settings.data.hold_out == 0) {
    if (settings.save_split.empty()) return;
    refuse("no pairs are held out, so --save-split has none to write; {}",
           valid ? "leave out that flag, or --valid" : "ask for some with --hold-out N");
  }
  if (static_cast<size_t>(settings.data.hold_out) >= train.size() || count_sources(train) < 2) {
    refuse("--hold-out {} would leave nothing of {} to train on; lower it", settings.data.hold_out,
           train.name());
  }
  const Split split = hold_out(train, settings.data.hold_out);
  valid = train.select(split.held_out);
  train = train.select(split.kept);
}

void TrainingText::save_split(const TrainSettings& settings) const {
  const std::string& path = settings.save_split;
  if (path.empty()) return;
  if (std::filesystem::is_regular_file(path) && !settings.files.overwrite && !holds(path, *valid)) {
    refuse("{} exists already; add --overwrite to replace it, or choose another --save-split",
           path);
  }
  write_pairs(path, *valid);
}

}  // namespace regard
