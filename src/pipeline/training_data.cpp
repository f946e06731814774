#include "pipeline/training_data.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "base/fail.h"
#include "base/unicode.h"
#include "data/extras/lexicon.h"
#include "data/extras/monolingual.h"
#include "data/hold_out.h"
#include "io/output_file.h"

namespace regard {
namespace {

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

void write_split(const std::string& path, const TextCorpus& pairs, bool overwrites) {
  if (std::filesystem::is_regular_file(path) && !overwrites && !holds(path, pairs)) {
    refuse("{} exists already; add --overwrite to replace it, or choose another --save-split",
           path);
  }
  write_pairs(path, pairs);
}

void read_caption_data(TrainingData& data, const TrainingSources& sources,
                       const TrainSettings& settings, const TableOptions& options,
                       Messages& messages) {
  const auto read = [&](const std::vector<PairSource>& corpora) {
    CaptionFile all;
    for (const PairSource& corpus : corpora) {
      CaptionFile file = corpus.read_captions(options);
      std::ranges::move(file.captions, std::back_inserter(all.captions));
      messages.add(file.notes, file.warnings);
    }
    return all;
  };
  const auto take = [&](CaptionFile file, const std::string& name, PictureChoice choice) {
    const auto in_split = [&](const Caption& caption) { return caption.split == choice.split; };
    if (!choice.list.empty() || std::ranges::none_of(file.captions, in_split)) choice.split = "";
    choice.apply(file, name, options.text);
    messages.add({}, file.warnings);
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
  const CaptionFile all = read(sources.train);
  const std::string& name = sources.train[0].name();
  data.train = take(all, name, {lists.train_list, "train"});
  if (!sources.valid.empty()) {
    data.valid = take(read(sources.valid), sources.valid[0].name(), {lists.valid_list, "val"});
  } else if (!lists.valid_list.empty() ||
             std::ranges::count(all.captions, "val", &Caption::split) > 0) {
    data.valid = take(all, name, {lists.valid_list, "val"});
  }
  if (const size_t shared = data.valid ? count_overlap(data.train, *data.valid) : 0; shared > 0) {
    const bool was_meant = !sources.valid.empty() && lists.valid_list.empty();
    if (!was_meant) data.train = without_pictures_of(*data.valid, data.train);
    messages.notes.push_back(
        was_meant
            ? fmt::format(
                  "Overlap:  {} of {} validation captions are of pictures that occur in training",
                  shared, data.valid->size())
            : "The validation pictures are left out of training");
  }
  if (settings.data.plain_captions) {
    messages.notes.emplace_back(
        "Captions are put in lower case, without punctuation; --no-plain-captions keeps them");
  }
}

void read_text_data(TrainingData& data, const TrainingSources& sources,
                    const TrainSettings& settings, const TableOptions& options,
                    Messages& messages) {
  if (data.cache) {
    data.train = data.cache->take_sample(messages);
  } else {
    data.train = TextCorpus::read(sources.train, options, settings.guides);
    messages = data.train.messages();
  }
  if (sources.valid.empty()) return;

  TableOptions like_training = options;
  like_training.model_has_tags = data.train.has_tags();
  like_training.follow(data.cache ? data.cache->column_names() : data.train.column_names());
  data.valid = TextCorpus::read(sources.valid, like_training);
  if (data.valid->has_tags() != data.train.has_tags()) {
    refuse("only one of {} and {} has feature tags; give both the same columns", data.train.name(),
           data.valid->name());
  }
  messages.add(data.valid->messages().notes, data.valid->messages().warnings);
  if (data.cache && data.cache->scale() > 1) return;
  const size_t shared = count_overlap(data.train, *data.valid);
  messages.notes.push_back(fmt::format(
      "Overlap:  {} of {} validation pairs have a source that occurs in training{}", shared,
      data.valid->size(),
      20 * shared > data.valid->size() ? ", so new input will score worse than they do" : ""));
}

}  // namespace

TrainingData read_training_data(const TrainingSources& sources, const TrainSettings& settings,
                                const ModelFile* base, Messages& messages, Listener& listener) {
  TableOptions options = settings.table_options();
  if (base != nullptr) options = table_options_for(*base, options);
  TrainingData data;
  if (!settings.corpus_cache.empty())
    data.cache.emplace(sources.train, settings, options, listener);
  (settings.captions.pictures.is_given() ? read_caption_data : read_text_data)(
      data, sources, settings, options, messages);
  if (sources.lexicons.empty() && sources.monolingual.empty()) return data;

  if (data.train.has_tags()) {
    refuse("{} has feature tags, and {} has none to give; leave that flag out", data.train.name(),
           sources.lexicons.empty() ? "--monolingual" : "--lexicon");
  }
  data.lexicon = read_lexicons(sources.lexicons, options, data.train, messages);
  data.monolingual = read_monolingual(sources.monolingual, options, data.train,
                                      data.valid ? &*data.valid : nullptr, messages);
  return data;
}

TextCorpus other_answers(const TrainingData& data, const TrainSettings& settings) {
  TextCorpus answers(data.train.name(), data.train.has_tags());
  if (!settings.has_valid || !settings.hyper.validates_right_or_wrong()) return answers;
  std::set<std::string> asked;
  for (size_t i = 0; data.valid && i < data.valid->size(); ++i)
    asked.insert(to_nfc(data.valid->source(i)));
  const auto visit = [&](std::string_view source, std::string_view target) {
    if (asked.contains(to_nfc(source))) answers.push_back(source, target);
  };
  if (data.cache) {
    data.cache->read(visit);
  } else {
    for (size_t i = 0; i < data.train.size(); ++i) {
      if (data.train.label(i).kind == CorpusLabel::Kind::back_translated) continue;
      answers.begin_part(data.train.label(i));
      visit(data.train.source(i), data.train.target(i));
    }
  }
  return answers;
}

void hold_out_validation(TrainingData& data, const TrainSettings& settings) {
  if (settings.data.hold_out == 0 || data.valid) {
    if (settings.save_split.empty()) return;
    refuse("no pairs are held out, so --save-split has none to write; {}",
           data.valid ? "leave out that flag, or --valid" : "ask for some with --hold-out N");
  }
  if (static_cast<size_t>(settings.data.hold_out) >= data.train.size() ||
      count_sources(data.train) < 2) {
    refuse("--hold-out {} would leave nothing of {} to train on; lower it", settings.data.hold_out,
           data.train.name());
  }
  const Split split = hold_out(data.train, settings.data.hold_out);
  data.valid = data.train.select(split.held_out);
  data.train = data.train.select(split.kept);
  if (data.cache) data.cache->hold_out(*data.valid);
}

void save_split(const TrainingData& data, const TrainSettings& settings,
                const std::vector<std::string>& inputs, Messages& messages) {
  if (settings.save_split.empty()) return;
  std::map<std::string, LanguagePair> tables;
  for (size_t i = 0; i < data.valid->size(); ++i) {
    const LanguagePair& languages = data.valid->label(i).languages;
    std::filesystem::path path = settings.save_split;
    path.replace_filename(
        fmt::format("{}-{}.{}", languages.source, languages.target, path.filename().string()));
    tables.emplace(path.string(), languages);
  }
  std::error_code absent;
  if (tables.size() < 2 || std::filesystem::is_other(settings.save_split, absent))
    return write_split(settings.save_split, *data.valid, settings.files.overwrite);
  // In one table, a source's translations into two languages would pass for alternatives.
  for (const auto& [path, languages] : tables) {
    check_not_among("--save-split", path, inputs);
    write_split(path, data.valid->in(languages), settings.files.overwrite);
    messages.notes.push_back(
        fmt::format("{} has the held-out pairs of {}", path, languages.text()));
  }
}

}  // namespace regard
