#include "pipeline/training_text.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/fail.h"
#include "data/hold_out.h"

namespace regard {
namespace {

bool looks_like_two_tables(const TextCorpus& text) {
  const auto has_tab = [](std::string_view side) { return side.find('\t') != side.npos; };
  for (size_t i = 0; i < text.size(); ++i) {
    if (!has_tab(text.source(i)) || !has_tab(text.target(i))) return false;
  }
  return true;
}

TextCorpus without_pictures_of(const TextCorpus& valid, const TextCorpus& train) {
  std::set<std::string_view> taken;
  for (size_t i = 0; i < valid.size(); ++i) taken.insert(valid.source(i));
  std::vector<size_t> rest;
  for (size_t i = 0; i < train.size(); ++i) {
    if (!taken.contains(train.source(i))) rest.push_back(i);
  }
  if (rest.empty()) refuse("--valid-list leaves no picture of {} to train on", train.name());
  return train.select(rest);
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

TrainingText::TrainingText(const TrainSettings& settings, const ModelFile* base,
                           Listener& listener) {
  const TableOptions options =
      base != nullptr ? table_options_for(*base, settings.reading.table) : settings.reading.table;
  if (!settings.corpus_cache.empty()) cache.emplace(settings, options, listener);
  if (settings.captions.pictures.is_given()) {
    read_captions(settings);
  } else {
    read_pairs(settings, options);
  }
}

void TrainingText::read_captions(const TrainSettings& settings) {
  const TableOptions& options = settings.reading.table;
  const auto read = [&](const std::vector<std::vector<std::string>>& corpora) {
    CaptionFile all;
    for (const std::vector<std::string>& files : corpora) {
      CaptionFile file = read_named_captions(files, options);
      std::ranges::move(file.captions, std::back_inserter(all.captions));
      notes.insert(notes.end(), file.notes.begin(), file.notes.end());
      warnings.insert(warnings.end(), file.warnings.begin(), file.warnings.end());
    }
    return all;
  };
  const auto take = [&](CaptionFile file, const std::string& name, PictureChoice choice) {
    const auto in_split = [&](const Caption& caption) { return caption.split == choice.split; };
    if (!choice.list.empty() || std::ranges::none_of(file.captions, in_split)) choice.split = "";
    choice.apply(file, name, options.text);
    warnings.insert(warnings.end(), file.warnings.begin(), file.warnings.end());
    TextCorpus pairs(name);
    for (const Caption& caption : file.captions) {
      pairs.push_back(caption.image,
                      settings.data.plain_captions ? plain_caption(caption.text) : caption.text);
    }
    if (pairs.size() == 0)
      refuse("there are no captions in {}; give a picture and a caption a line", name);
    return pairs;
  };

  const CaptionSources& lists = settings.captions;
  const CaptionFile all = read(settings.train);
  const std::string& name = settings.train[0][0];
  train = take(all, name, {lists.train_list, "train"});
  if (!settings.valid.empty()) {
    valid = take(read(settings.valid), settings.valid[0][0], {lists.valid_list, "val"});
  } else if (!lists.valid_list.empty() ||
             std::ranges::count(all.captions, "val", &Caption::split) > 0) {
    valid = take(all, name, {lists.valid_list, "val"});
  }
  if (const size_t shared = valid ? count_overlap(train, *valid) : 0; shared > 0) {
    const bool was_meant = !settings.valid.empty() && lists.valid_list.empty();
    if (!was_meant) train = without_pictures_of(*valid, train);
    notes.push_back(
        was_meant
            ? fmt::format(
                  "Overlap:  {} of {} validation captions are of pictures that occur in training",
                  shared, valid->size())
            : "The validation pictures are left out of training");
  }
  if (settings.data.plain_captions) {
    notes.emplace_back(
        "Captions are put in lower case, without punctuation; --no-plain-captions keeps them");
  }
}

void TrainingText::read_pairs(const TrainSettings& settings, const TableOptions& options) {
  if (cache) {
    train = cache->take_sample(notes, warnings);
  } else {
    train = TextCorpus::read(settings.train, options, settings.guides);
    notes = train.notes();
    warnings = train.warnings();
  }
  if (looks_like_two_tables(train)) {
    warnings.emplace_back(
        "every source and target holds a tab. Two files after one --train are source and target; "
        "for two tables, give --train twice");
  }
  if (settings.valid.empty()) return;

  TableOptions like_training = settings.reading.table;
  like_training.model_has_tags = train.has_tags();
  valid = TextCorpus::read(settings.valid, like_training);
  if (valid->has_tags() != train.has_tags()) {
    refuse("only one of {} and {} has feature tags; give both the same columns", train.name(),
           valid->name());
  }
  notes.insert(notes.end(), valid->notes().begin(), valid->notes().end());
  warnings.insert(warnings.end(), valid->warnings().begin(), valid->warnings().end());
  if (cache && cache->scale() > 1) return;
  const size_t shared = count_overlap(train, *valid);
  notes.push_back(fmt::format(
      "Overlap:  {} of {} validation pairs have a source that occurs in training{}", shared,
      valid->size(),
      20 * shared > valid->size() ? ", so new input will score worse than they do" : ""));
}

void TrainingText::split(const TrainSettings& settings) {
  if (settings.data.hold_out == 0 || valid) {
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
  if (cache) cache->hold_out(*valid);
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
