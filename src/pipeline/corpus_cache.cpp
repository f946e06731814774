#include "pipeline/corpus_cache.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <utility>

#include "base/fail.h"
#include "base/task_progress.h"
#include "base/text_parts.h"
#include "data/corpus_file.h"
#include "data/hold_out.h"
#include "io/file_kinds.h"
#include "io/output_file.h"
#include "io/safetensors.h"
#include "os/files.h"
#include "tables/pairs.h"

namespace regard {
namespace {

// A file that is moved or changed gives another.
Random with_file(Random key, const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) return key;
  return key.at(std::filesystem::canonical(path).string())
      .at(std::filesystem::file_size(path))
      .at(os::modification_time(path));
}

Random with_settings(Random key, const Options& settings) {
  for (const auto& [name, uses] : settings.all()) key = key.at(name).at(settings.value(name));
  return key;
}

// Empty if there is none.
std::string_view bytes_in(const SafetensorsFile& file, const char* name) {
  const StoredTensor* found = file.find(name);
  return found != nullptr ? as_chars(found->bytes) : "";
}

// What is missing or damaged is made again.
std::optional<SafetensorsFile> open_if_whole(const std::string& path) try {
  return SafetensorsFile(path);
} catch (const InputError&) {
  return std::nullopt;
}

[[noreturn]] void refuse_sample(const std::string& path) {
  refuse("{} is not a sample of these pairs; delete it", path);
}

std::string conventions_of(const ModelFile& model) {
  return model.masker ? model.masker->conventions().save() : "";
}

bool has_tokenizers_of(const SafetensorsFile& file, const ModelFile& model) {
  return bytes_in(file, "source") == model.source->save() &&
         bytes_in(file, "target") == model.target->save() &&
         bytes_in(file, "conventions") == conventions_of(model) &&
         bytes_in(file, "tags") == (model.tags ? model.tags->save() : "");
}

}  // namespace

CorpusCache::CorpusCache(std::vector<PairSource> corpora, const TrainSettings& settings,
                         TableOptions options, Listener& listener)
    : corpora_(std::move(corpora)),
      options_(std::move(options)),
      folder_(settings.corpus_cache),
      listener_(&listener) {
  if (!settings.guides.paths.empty() || settings.captions.pictures.is_given()) {
    refuse("--corpus-cache holds text alone; leave it out with --guided-alignment or pictures");
  }
  for (const PairSource& corpus : corpora_) {
    const std::vector<std::string>& files = corpus.files();
    if (files.empty()) {
      TextPair pair;
      for (const auto reader = corpus.open(options_); reader->next(pair);)
        key_ = key_.at(pair.source).at(pair.target);
    }
    std::vector<std::string> paths;
    for (const std::string& path : files)
      std::ranges::copy(files_in(path), std::back_inserter(paths));
    for (const std::string& path : paths) {
      if (!std::filesystem::is_regular_file(path)) {
        refuse("{} is not a file, and --corpus-cache reads each several times; check the path",
               path);
      }
      key_ = with_file(key_.at(files.size()), path);
      stamps_.emplace_back(path, with_file(Random(0), path).bits());
    }
  }
  key_ = with_settings(key_, values_of(TableSettings{options_}))
             .at(options_.source_language)
             .at(options_.target_language)
             .at(options_.model_has_tags ? 1 + static_cast<int>(*options_.model_has_tags) : 0);
  std::error_code error;
  std::filesystem::create_directories(folder_, error);
  if (error)
    refuse("cannot make the folder {} for --corpus-cache: {}", folder_.string(), error.message());
}

// The passes over the files must all see the pairs that the cache's names stand for.
void CorpusCache::check_unchanged() const {
  for (const auto& [path, stamp] : stamps_) {
    if (with_file(Random(0), path).bits() == stamp) continue;
    fail("{} changed while it was being read; train again once nothing is writing to it", path);
  }
}

CorpusCache::Reading CorpusCache::read(
    const std::function<void(std::string_view, std::string_view)>& visit,
    const std::function<void()>& begin_corpus) const {
  constexpr int64_t kReportEvery = 10'000;
  check_unchanged();
  const TaskProgress progress(*listener_, "pairs");
  Reading reading;
  int64_t count = 0;
  std::string why_empty;
  TableOptions like_earlier = options_;
  for (const PairSource& corpus : corpora_) {
    const auto reader = corpus.open(like_earlier);
    const int64_t before = count;
    if (begin_corpus) begin_corpus();
    for (TextPair pair; reader->next(pair);) {
      if (pair.kind != RowKind::data) continue;
      if (held_out_.empty() || !held_out_.contains(source_key(pair.source, reader->has_tags()))) {
        visit(pair.source, pair.target);
      }
      if (++count % kReportEvery != 0) continue;
      progress.report(count, static_cast<int64_t>(pairs_));
      if (listener_->stop_requested()) fail("stopped before training began");
    }
    like_earlier.follow(reader->column_names());
    if (count == 0) why_empty = reader->why_empty();
    if (before > 0 && count > before && reader->has_tags() != reading.has_tags) {
      refuse(
          "only some of the tables have feature tags; give all of them a column of those, or use "
          "--features-column none");
    }
    reading.has_tags = reading.has_tags || reader->has_tags();
    reading.messages.add(std::array{reader->note()}, reader->warnings());
  }
  check_unchanged();
  if (count == 0) refuse("{}, so there are no pairs; give one pair a row", why_empty);
  return reading;
}

ColumnNames CorpusCache::column_names() const {
  for (const PairSource& corpus : corpora_) {
    const auto reader = corpus.open(options_);
    TextPair first;
    if (reader->next(first) && !reader->column_names().empty()) return reader->column_names();
  }
  return {};
}

// Every pair has a number drawn for it. Whenever the sample is full, the bar for that is halved.
void CorpusCache::write_sample(const std::string& path) const {
  constexpr size_t kMostPairs = 100'000;
  constexpr size_t kMostBytes = size_t{16} << 20;
  std::vector<std::pair<uint64_t, std::array<std::string, 2>>> drawn;
  uint64_t bar = ~uint64_t{0};
  size_t count = 0;
  size_t bytes = 0;
  const Reading reading = read([&](std::string_view source, std::string_view target) {
    const uint64_t number = Random(count++).bits();
    if (number > bar) return;
    drawn.push_back({number, {std::string(source), std::string(target)}});
    bytes += source.size() + target.size();
    if (drawn.size() <= kMostPairs && bytes <= kMostBytes) return;
    bar /= 2;
    std::erase_if(drawn, [&](const auto& pair) { return pair.first > bar; });
    bytes = 0;
    for (const auto& [unused, pair] : drawn) bytes += pair[0].size() + pair[1].size();
  });
  std::string lines =
      nlohmann::json{count, reading.has_tags, reading.messages.notes, reading.messages.warnings}
          .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  for (const auto& [number, pair] : drawn) lines.append("\n").append(nlohmann::json(pair).dump());
  write_safetensors(path, std::array{stored_text("sample", lines)}, {});
}

std::string CorpusCache::sample_path() const {
  return (folder_ / fmt::format("{:016x}.sample", Random(key_).bits())).string();
}

TextCorpus CorpusCache::take_sample(Messages& messages) try {
  const std::string path = sample_path();
  if (!open_if_whole(path)) write_sample(path);
  const SafetensorsFile file(path);
  std::string_view rest = bytes_in(file, "sample");
  const auto next = [&] {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    return nlohmann::json::parse(line);
  };
  const nlohmann::json about = next();
  if (!about.at(0).is_number_unsigned()) refuse_sample(path);
  pairs_ = about.at(0);
  has_tags_ = about.at(1);
  messages = {about.at(2), about.at(3)};
  TextCorpus sample(corpora_[0].name(), has_tags_);
  while (!rest.empty()) {
    const std::array<std::string, 2> pair = next();
    sample.push_back(pair[0], pair[1]);
  }
  if (pairs_ < sample.size()) refuse_sample(path);
  scale_ = static_cast<double>(pairs_) / static_cast<double>(std::max<size_t>(sample.size(), 1));
  return sample;
} catch (const nlohmann::json::exception&) {
  refuse_sample(sample_path());
}

void CorpusCache::hold_out(const TextCorpus& valid) {
  for (size_t i = 0; i < valid.size(); ++i)
    held_out_.insert(source_key(valid.source(i), valid.has_tags()));
}

void CorpusCache::write_tokens(const std::string& path, const ModelFile& model,
                               int max_length) const {
  listener_->note(fmt::format("Tokenising {} pairs into {}...", pairs_, path));
  const FileLock lock(path);
  CorpusWriter writer(path);
  PairEncoder encode(max_length);
  const Codec codec = model.codec();
  size_t written = 0;
  std::string starts;
  const auto write = [&](std::string_view source, std::string_view target) {
    const std::optional<Example> pair = encode(codec, Input::of_line(source, has_tags_), target);
    if (!pair) return;
    writer.push_back(*pair);
    ++written;
  };
  read(write, [&] { starts += fmt::format("{} ", written); });
  const std::array tokenizers{model.source->save(), model.target->save(),
                              model.tags ? model.tags->save() : "", conventions_of(model)};
  writer.commit({stored_text("source", tokenizers[0]), stored_text("target", tokenizers[1]),
                 stored_text("tags", tokenizers[2]), stored_text("conventions", tokenizers[3])},
                {{"skipped", encode.skipped(corpora_[0].name())}, {"starts", starts}});
}

void CorpusCache::label_parts(Corpus& corpus, const SafetensorsFile& file) const {
  const auto found = file.metadata().find("starts");
  const auto starts =
      split_words(found != file.metadata().end() ? std::string_view(found->second) : "");
  corpus.parts.clear();
  for (size_t c = 0; c < std::min(starts.size(), corpora_.size()); ++c)
    corpus.parts.push_back({static_cast<size_t>(as_count(starts[c])), corpora_[c].label});
  if (corpus.parts.size() != corpora_.size() || corpus.parts.front().first != 0 ||
      corpus.parts.back().first > corpus.size() ||
      !std::ranges::is_sorted(corpus.parts, {}, &Corpus::Part::first))
    refuse("{} is not a cache of tokens for these pairs; delete it", file.path());
}

EncodedCorpus CorpusCache::encode(ModelFile& model, const TrainSettings& settings,
                                  const std::function<void(const ForEachPair&)>& learn) {
  Random key =
      with_settings(with_settings(key_, values_of(settings.text)), values_of(settings.data))
          .at(settings.network.copy ? "copies" : "");
  if (!model.fold_language.empty()) key = key.at(model.fold_language);
  if (!settings.corpus_weights.empty()) key = key.at("weights");
  if (settings.network.stand_ins) key = key.at("stand-ins");
  for (const std::string& pattern : settings.protect) key = key.at(pattern);
  for (const std::string& other :
       {settings.source_tokenizer, settings.target_tokenizer, settings.fine_tune}) {
    key = with_file(key.at("file"), other);
  }
  const auto path_for = [&](Random name) {
    return (folder_ / fmt::format("{:016x}.tokens", name.bits())).string();
  };
  std::string path = path_for(key);
  std::optional<SafetensorsFile> file = open_if_whole(path);
  // A checkpoint's tokenisers may come from other pairs, and no new model may take them for its
  // own.
  if (model.source && !(file && has_tokenizers_of(*file, model))) {
    path = path_for(key.at(model.source->save()).at(model.target->save()));
    file = open_if_whole(path);
  }

  if (!model.source && file) {
    model.source = load_tokenizer(model.text.source_tokens, bytes_in(*file, "source"));
    model.target = load_tokenizer(model.text.target_tokens, bytes_in(*file, "target"));
    if (!bytes_in(*file, "tags").empty())
      model.tags = load_tokenizer(TokenKind::word, bytes_in(*file, "tags"));
    if (settings.network.stand_ins)
      model.masker = std::make_unique<Masker>(Conventions::load(bytes_in(*file, "conventions")));
  } else if (!model.source) {
    learn([&](const PairVisitor& visit) {
      read([&](std::string_view source, std::string_view target) {
        visit(Input::of_line(source, has_tags_), target);
      });
    });
  }
  if (!file || !has_tokenizers_of(*file, model)) {
    write_tokens(path, model, settings.data.max_length);
    file.emplace(path);
  }
  const auto skipped = file->metadata().find("skipped");
  Corpus corpus = map_corpus(*file, model.codec());
  if (!settings.corpus_weights.empty()) label_parts(corpus, *file);
  return {.corpus = std::move(corpus),
          .skipped = skipped != file->metadata().end() ? skipped->second : ""};
}

}  // namespace regard
