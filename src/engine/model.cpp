#include "regard/model.h"

#include "base/fail.h"
#include "engine/corpus_aligner.h"
#include "engine/document_files.h"
#include "engine/model_state.h"
#include "io/file_kinds.h"
#include "io/gzip.h"
#include "io/output_file.h"

namespace regard {
namespace {

static_assert(kMostTextBytes == LineReader::kMaxLineBytes);

constexpr Wording kLibraryWording{
    [](std::string_view name) { return fmt::format("the option \"{}\"", name); },
    "put them after a tab"};

// Beside a job's own options.
struct LanguageOptions {
  LanguagePair languages;

  void declare(SettingList& list) {
    list.add("source-language", languages.source, "CODE", "Of a model that has several");
    list.add("target-language", languages.target, "CODE", "The same for the target");
  }
};

Session session_for(const Session& whole, const Options& options) {
  Options own;
  for (const auto& [name, uses] : options.all()) {
    for (const Options::Words& words : uses) {
      if (name == "source-language" || name == "target-language") own.add(name, words);
    }
  }
  return whole.between(read_settings<LanguageOptions>(own).languages);
}

struct TranslateOptions {
  SearchSettings search;
  ReadOptions files;

  void declare(SettingList& list) {
    search.declare(list);
    list.add("encoding", files.encoding, "NAME", "Of the files that options name");
  }
};

MachineSettings machine_for(const Options& options) {
  if (options.contains("profile")) refuse("--profile is for the command line; leave it out");
  return read_settings<MachineSettings>(options);
}

std::vector<InputPair> as_inputs(std::span<const SourceAndTarget> pairs, const ModelInfo& model) {
  std::vector<InputPair> inputs(pairs.size());
  for (size_t i = 0; i < pairs.size(); ++i) {
    check_text(pairs[i].source, "source", i);
    check_text(pairs[i].target, "target", i);
    inputs[i] = {Input::of_line(pairs[i].source, model.reads_tags), pairs[i].target};
  }
  return inputs;
}

std::vector<Result> translate_documents(const Session& session, std::span<const Document> documents,
                                        const SearchSettings& settings, const Wording& wording) {
  if (settings.n_best > 1 || settings.attention_weights || settings.alignments) {
    refuse(
        "--document takes running text and gives running text; for n-best lists, attention or "
        "links, leave it out and give single sentences");
  }
  std::vector<Translation> translations;
  for (TranslatedDocument& document : session.translate(documents, settings))
    translations.push_back(as_one_translation(std::move(document), settings.model.length_penalty));
  std::vector<Result> results = worded(std::move(translations), wording);
  for (size_t i = 0; i < results.size(); ++i)
    std::ranges::copy(documents[i].warnings, std::back_inserter(results[i].warnings));
  return results;
}

// `path` is that of a document, or empty.
TranslateOptions settle_options(const Session& session, const Options& options,
                                TermFiles& term_files, const std::string& path = "") {
  session.expect_text();
  TranslateOptions settled =
      read_settings(without<LanguageOptions>(options), TranslateOptions{{session.model().search}});
  settled.search.document = settled.search.document || !path.empty();
  settled.search.settle_document(path);
  settled.search.read_files(settled.files);
  term_files.read_into(settled.search, pair_table_options(session.model(), settled.files.encoding));
  return settled;
}

}  // namespace

Model::State::State(Session loaded, const Wording& chosen)
    : session(std::move(loaded)), wording(chosen) {
  const ModelFile& model = session.model();
  info = {.source_language = model.text.source_language,
          .target_language = model.text.target_language,
          .reads_tags = model.tags != nullptr,
          .reads_pictures = model.settings.is_image_model(),
          .has_attention = session.has_attention(),
          .settings = model.all_settings()};
}

Model::Model(std::shared_ptr<const State> state) : state_(std::move(state)) {}

Model Model::load(const std::string& path, const Options& machine) {
  return Model(std::make_shared<State>(Session(SafetensorsFile(path), machine_for(machine)),
                                       kLibraryWording));
}

Model Model::from_bytes(std::string_view bytes, const Options& machine, const std::string& name) {
  return Model(std::make_shared<State>(
      Session(SafetensorsFile::in_memory(bytes, name), machine_for(machine)), kLibraryWording));
}

Model Model::ensemble(std::span<const Model> members) {
  std::vector<Session> sessions;
  for (const Model& member : members) sessions.push_back(member.state_->session);
  Session whole = Session::ensemble(sessions);
  return Model(std::make_shared<State>(std::move(whole), members.front().state_->wording));
}

Model Model::with_wording(const Wording& wording) const {
  if (wording.setting == nullptr) refuse("a wording needs a function that names settings");
  return Model(std::make_shared<State>(state_->session, wording));
}

const ModelInfo& Model::info() const { return state_->info; }

std::vector<std::pair<std::string, std::string>> Model::directions() const {
  const std::vector<ModelFile>& all = state_->session.model().directions;
  std::vector<std::pair<std::string, std::string>> pairs;
  pairs.reserve(all.size());
  for (const ModelFile& each : all)
    pairs.emplace_back(each.text.source_language, each.text.target_language);
  return pairs;
}

std::vector<Result> Model::translate(std::span<const std::string> sources,
                                     const Options& options) const {
  const Session session = session_for(state_->session, options);
  const SearchSettings search = settle_options(session, options, state_->term_files).search;
  std::vector<Input> inputs;
  std::vector<Document> documents;
  for (size_t i = 0; i < sources.size(); ++i) {
    if (search.document_format != DocumentFormat::docx) check_text(sources[i], "source", i);
    if (search.document) {
      documents.push_back(read_document_text(
          sources[i], document_options(session.model(), search.document_format)));
    } else {
      inputs.push_back(Input::of_line(sources[i], info().reads_tags));
    }
  }
  std::vector<Result> results =
      search.document ? translate_documents(session, documents, search, state_->wording)
                      : worded(session.translate(inputs, search), state_->wording);
  for (size_t i = 0; i < sources.size(); ++i) results[i].source = sources[i];
  return results;
}

Result Model::translate(const std::string& source, const Options& options) const {
  return std::move(translate(std::span(&source, 1), options).front());
}

std::vector<std::string> Model::translate_file(const std::string& input, const std::string& output,
                                               const Options& options) const {
  if (input.empty() || input == "-" || output.empty() || output == "-")
    refuse("a document and its translation are files; name both");
  const Session session = session_for(state_->session, options);
  const auto [search, files] = settle_options(session, options, state_->term_files, input);
  check_not_among("the output", output, {&input, 1});
  check_not_among("the output", output, search.files());
  check_holds_no_model("the output", output);
  const bool is_gzipped = is_named_for_gzip(output);
  OutputFile file(output);
  const Document document =
      read_document_file(input, files, document_options(session.model(), search.document_format));
  Result result =
      std::move(translate_documents(session, {&document, 1}, search, state_->wording).front());
  file.write(is_gzipped ? gzip(result.hypotheses[0].text) : result.hypotheses[0].text);
  file.commit();
  return std::move(result.warnings);
}

std::vector<PairScore> Model::score(std::span<const SourceAndTarget> pairs,
                                    const Options& options) const {
  const auto settings = read_settings<ScoringSettings>(without<LanguageOptions>(options));
  return worded(session_for(state_->session, options).score(as_inputs(pairs, info()), settings),
                state_->wording);
}

std::vector<Alignment> Model::align(std::span<const SourceAndTarget> pairs, const Options& options,
                                    const Model* reverse) const {
  Layered<AlignerSettings> settings;
  settings.apply(without<LanguageOptions>(options));
  const Session session = session_for(state_->session, options);
  settings->settle(settings, session.model(), reverse != nullptr);
  std::optional<Session> backward;
  if (reverse != nullptr)
    backward = reverse->state_->session.between(session.model().text.languages().reversed());
  return worded(session.align(as_inputs(pairs, info()), *settings, backward ? &*backward : nullptr),
                state_->wording);
}

std::vector<Alignment> align(std::span<const SourceAndTarget> pairs, const Options& options,
                             std::span<const SourceAndTarget> train, Listener* listener,
                             const Wording* wording) {
  Layered<AlignerSettings> settings;
  settings.apply(without<MachineSettings>(options));
  settings->settle_without_model(settings);
  CorpusAligner aligner(*settings, machine_for(without<AlignerSettings>(options)));
  std::vector<Answer<Alignment>> answers;
  for (const auto& [source, target] : as_inputs(pairs, {}))
    answers.push_back({.warnings = aligner.add(source.text, target)});
  for (const auto& [source, target] : as_inputs(train, {})) aligner.add(source.text, target);
  Listener silent;
  auto next = answers.begin();
  aligner.align(std::ssize(pairs), true, listener != nullptr ? *listener : silent,
                [&](std::span<Alignment> found) {
                  for (Alignment& alignment : found) next++->value = std::move(alignment);
                });
  return worded(std::move(answers), wording != nullptr ? *wording : kLibraryWording);
}

}  // namespace regard
