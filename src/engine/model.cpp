#include "regard/model.h"

#include <algorithm>

#include "align/pair_aligner.h"
#include "base/fail.h"
#include "base/unicode.h"
#include "engine/attention_figure.h"
#include "engine/model_state.h"
#include "io/line_reader.h"
#include "search/pair_scorer.h"

namespace regard {
namespace {

constexpr size_t kLinesTogether = 1024;

MachineSettings machine_for(const Options& options) {
  if (options.contains("profile")) refuse("--profile is for the command line; leave it out");
  return read_settings<MachineSettings>(options);
}

ModelInfo info_of(const ModelFile& model) {
  return {.source_language = model.text.source_language,
          .target_language = model.text.target_language,
          .reads_tags = model.tags != nullptr,
          .reads_pictures = model.settings.is_image_model(),
          .has_attention = model.settings.attends(),
          .settings = model.all_settings().override_with(
              values_of(read_settings<SearchDefaults>(model.search)))};
}

void check_text(std::string_view text, std::string_view side, size_t index) {
  if (text.size() > LineReader::kMaxLineBytes) {
    refuse("the {} at index {} is longer than {} MiB; split it", side, index,
           LineReader::kMaxLineBytes >> 20);
  }
  if (!is_valid_utf8(text)) refuse("the {} at index {} is not UTF-8; convert it", side, index);
}

void check_pairs(std::span<const SourceAndTarget> pairs) {
  for (size_t i = 0; i < pairs.size(); ++i) {
    check_text(pairs[i].source, "source", i);
    check_text(pairs[i].target, "target", i);
  }
}

void check_reads_text(const ModelInfo& model) {
  if (model.reads_pictures) refuse("this model reads pictures, and not text; ask it for captions");
}

Translator make_translator(Backend& backend,
                           std::span<const std::shared_ptr<const ModelFile>> members,
                           const Options& options) {
  std::vector<const ModelFile*> models;
  for (const auto& member : members) models.push_back(member.get());
  const auto settings =
      read_settings(options, SearchSettings{read_settings<SearchDefaults>(models.front()->search)});
  return {backend, std::move(models), settings,
          settings.dictionary.empty() ? Dictionary() : Dictionary::read(settings.dictionary)};
}

// `Worker` is a PairScorer or a PairAligner. `Answer` is made from what it gives for each pair.
template <class Answer, class Worker>
std::vector<Answer> answer_pairs(Worker& worker, std::span<const SourceAndTarget> pairs) {
  std::vector<Answer> answers;
  answers.reserve(pairs.size());
  for_each_group(pairs, kLinesTogether, [&](std::span<const SourceAndTarget> group) {
    std::vector<typename Worker::Pair> read(group.size());
    std::vector<const typename Worker::Pair*> asked(group.size());
    for (size_t i = 0; i < group.size(); ++i) {
      read[i] = worker.read(group[i].source, group[i].target);
      asked[i] = &read[i];
    }
    auto found = worker(asked);
    for (size_t i = 0; i < group.size(); ++i) {
      std::vector<std::string>& warnings =
          answers.emplace_back(Answer{std::move(found[i])}).warnings;
      if (!read[i].warning.empty()) warnings.push_back(read[i].warning);
      if (!read[i].oov.empty()) warnings.push_back(read[i].oov.warning());
    }
  });
  return answers;
}

}  // namespace

Model::State::State(SafetensorsFile file, const Options& machine)
    : workspaces(machine_for(machine)) {
  members.push_back(
      std::make_shared<ModelFile>(load_model(std::move(file), workspaces.borrow()->backend)));
  info = info_of(*members.front());
}

Model::State::State(std::vector<std::shared_ptr<const ModelFile>> models, const State& first)
    : members(std::move(models)), workspaces(first.workspaces.machine()), info(first.info) {
  info.has_attention =
      std::ranges::any_of(members, [](const auto& member) { return member->settings.attends(); });
}

const ModelFile& Model::State::only_text_model(std::string_view job) const {
  if (members.size() > 1) refuse("an ensemble cannot {}; use one of its members", job);
  check_reads_text(info);
  return *members.front();
}

Result as_result(Translation translation, const Translator& translator) {
  if (translation.input_was_cut) {
    translation.warnings.push_back(translator.settings().cut_warning());
  }
  if (!translation.oov.empty()) translation.warnings.push_back(translation.oov.warning());
  if (translation.output_reached_limit) {
    translation.warnings.emplace_back(
        "the output reached its length limit; --max-output-length sets another");
  }
  if (translation.attention_extent != AttentionExtent::none) {
    translation.figure = std::make_shared<AttentionFigure>(translation, translator);
  }
  return std::move(static_cast<Result&>(translation));
}

Model::Model(std::shared_ptr<const State> state) : state_(std::move(state)) {}

Model Model::load(const std::string& path, const Options& machine) {
  return Model(std::make_shared<State>(SafetensorsFile(path), machine));
}

Model Model::from_bytes(std::string_view bytes, const Options& machine, const std::string& name) {
  return Model(std::make_shared<State>(SafetensorsFile::in_memory(bytes, name), machine));
}

Model Model::ensemble(std::span<const Model> members) {
  if (members.empty()) refuse("an ensemble needs a member");
  if (members.size() == 1) return members.front();
  const State& first = *members.front().state_;
  if (first.workspaces.machine().device != DeviceKind::cpu) {
    refuse("on a GPU, only `regard translate` runs an ensemble; load its members on the processor");
  }
  std::vector<std::shared_ptr<const ModelFile>> models;
  for (const Model& member : members) {
    check_reads_text(member.info());
    if (!first.workspaces.can_share_weights_with(member.state_->workspaces)) {
      refuse("an ensemble's members differ in precision or device; load them alike");
    }
    models.insert(models.end(), member.state_->members.begin(), member.state_->members.end());
  }
  Model whole(std::make_shared<State>(std::move(models), first));
  whole.translate(std::span<const std::string>());  // refuses members that do not fit together
  return whole;
}

const ModelInfo& Model::info() const { return state_->info; }

std::vector<Result> Model::translate(std::span<const std::string> sources,
                                     const Options& options) const {
  check_reads_text(info());
  for (size_t i = 0; i < sources.size(); ++i) check_text(sources[i], "source", i);
  const Workspaces::Loan space = state_->workspaces.borrow();
  // A dictionary's file may have changed since the last call.
  if (!space->translator || space->translator_options != options ||
      options.contains("dictionary")) {
    space->translator.reset();
    space->translator.emplace(make_translator(space->backend, state_->members, options));
    space->translator_options = options;
  }
  std::vector<Result> results;
  results.reserve(sources.size());
  for_each_group(sources, kLinesTogether, [&](std::span<const std::string> group) {
    for (Translation& found : (*space->translator)(group)) {
      results.push_back(as_result(std::move(found), *space->translator));
    }
  });
  return results;
}

Result Model::translate(const std::string& source, const Options& options) const {
  return std::move(translate(std::span(&source, 1), options).front());
}

std::vector<PairScore> Model::score(std::span<const SourceAndTarget> pairs,
                                    const Options& options) const {
  const ModelFile& model = state_->only_text_model("score");
  check_pairs(pairs);
  const Workspaces::Loan space = state_->workspaces.borrow();
  PairScorer scorer(space->backend, model, read_settings<ScoringSettings>(options));
  return answer_pairs<PairScore>(scorer, pairs);
}

std::vector<Alignment> Model::align(std::span<const SourceAndTarget> pairs, const Options& options,
                                    const Model* reverse) const {
  const auto attending = [](const Model& model) {
    if (!model.info().has_attention) {
      refuse("a model with no attention cannot align words; use one that has");
    }
    return &model.state_->only_text_model("align");
  };
  if (reverse != nullptr &&
      !state_->workspaces.can_share_weights_with(reverse->state_->workspaces)) {
    refuse("the two directions must be on the processor, in one precision; load them so");
  }
  auto settings = read_settings<AlignerSettings>(options);
  settings.reconcile(options, reverse != nullptr);
  check_pairs(pairs);
  const Workspaces::Loan space = state_->workspaces.borrow();
  PairAligner aligner(space->backend, *attending(*this),
                      reverse != nullptr ? attending(*reverse) : nullptr, settings);
  return answer_pairs<Alignment>(aligner, pairs);
}

}  // namespace regard
