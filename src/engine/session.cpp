#include "engine/session.h"

#include <algorithm>

#include "base/fail.h"
#include "engine/paragraphs.h"

namespace regard {
namespace {

// A call works through its items in groups, so its scratch memory does not grow with their number.
template <class Item, class Job>
void for_each_group(std::span<const Item> items, const Job& job) {
  constexpr size_t kTogether = 1024;
  for (size_t first = 0; first < items.size(); first += kTogether)
    job(items.subspan(first, std::min(kTogether, items.size() - first)));
}

template <class Item, class Job>
auto in_groups(std::span<const Item> items, const Job& job) {
  decltype(job(items)) answers;
  for_each_group(items, [&](std::span<const Item> group) {
    std::ranges::move(job(group), std::back_inserter(answers));
  });
  return answers;
}

}  // namespace

struct Session::State {
  template <class Machine>
  State(std::string called, Machine&& machine)
      : name(std::move(called)), workspaces(std::forward<Machine>(machine)) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  // Other sessions may be using the GPU whose memory this frees.
  ~State() {
    if (!workspaces.backend().device) return;
    const Workspaces::Loan space = workspaces.borrow();
    space->translator.reset();
    members.clear();
  }

  std::string name;  // for messages
  std::vector<std::shared_ptr<const ModelFile>> members;
  Workspaces workspaces;
};

Session::Session(SafetensorsFile file, const MachineSettings& machine)
    : state_(std::make_shared<State>(file.path(), machine)) {
  const Workspaces::Loan space = workspaces().borrow();
  state_->members.push_back(
      std::make_shared<ModelFile>(load_model(std::move(file), *space->backend)));
  const ModelFile& whole = *state_->members.front();
  models_ = {whole.directions.size() == 1 ? whole.directions.data() : &whole};
}

Session::Session(const ModelFile& model, Backend& backend)
    : state_(std::make_shared<State>("the model", backend)), models_{&model} {}

Session Session::between(const LanguagePair& languages) const {
  Session chosen = *this;
  for (const ModelFile*& each : chosen.models_) each = &each->choose_direction(languages);
  return chosen;
}

std::vector<const ModelFile*> Session::chosen_models() const { return between({}).models_; }

Session Session::load(std::span<const std::string> paths, const MachineSettings& machine) {
  std::vector<Session> members;
  for (const std::string& path : paths) members.emplace_back(SafetensorsFile(path), machine);
  return ensemble(members);
}

Session Session::ensemble(std::span<const Session> members) {
  if (members.empty()) refuse("an ensemble needs a member");
  if (members.size() == 1) return members.front();
  MachineSettings machine = members[0].workspaces().machine();
  for (const Session& member : members) {
    if (member.workspaces().backend().int16) machine.precision = Precision::automatic;
  }
  Session whole(std::make_shared<State>(members[0].state_->name, machine));
  for (const Session& member : members) {
    if (member.model().settings.is_image_model())
      refuse("{} reads pictures, and an ensemble is of models of text", member.state_->name);
    if (!whole.can_share_weights_with(member)) {
      refuse("an ensemble's members differ in precision or device; load them alike");
    }
    std::ranges::copy(member.state_->members, std::back_inserter(whole.state_->members));
    std::ranges::copy(member.models_, std::back_inserter(whole.models_));
  }
  const auto is_chosen = [](const ModelFile* each) { return each->directions.empty(); };
  if (std::ranges::all_of(whole.models_, is_chosen))
    whole.translate(std::span<const Input>(), {whole.model().search});
  return whole;
}

const ModelFile& Session::model() const { return *models_.front(); }

Workspaces& Session::workspaces() const { return state_->workspaces; }

bool Session::has_attention() const {
  return std::ranges::any_of(models_,
                             [](const auto& member) { return member->settings.attends(); });
}

void Session::expect_text() const {
  if (!model().settings.is_image_model()) return;
  refuse("this model reads pictures, not text; use `regard caption`");
}

void Session::expect_pictures() const {
  if (model().settings.is_image_model()) return;
  refuse("{} reads text, so use `regard translate`; or train a model with --images", state_->name);
}

bool Session::can_share_weights_with(const Session& other) const {
  const Backend& ours = workspaces().backend();
  const Backend& theirs = other.workspaces().backend();
  return ours.device == theirs.device && ours.bf16 == theirs.bf16;
}

const ModelFile& Session::only_text_model(std::string_view job) const {
  if (models_.size() > 1) refuse("an ensemble cannot {}; use one of its members", job);
  expect_text();
  return *chosen_models().front();
}

const ModelFile& Session::aligning_model() const {
  if (!has_attention())
    refuse("{} has no attention to align words by; use a model that has", state_->name);
  return only_text_model("align");
}

LineTranslator& Session::translator_in(Workspace& space, const SearchSettings& settings) const {
  if (space.translator && space.translator->translator().is_for(models_, settings))
    return *space.translator;
  return space.translator.emplace(*space.backend, chosen_models(), settings);
}

std::vector<Translation> Session::translate(std::span<const Input> inputs,
                                            const SearchSettings& settings) const {
  const Workspaces::Loan space = workspaces().borrow();
  const bool has_markup = settings.has_markup();
  LineTranslator& translator = translator_in(
      *space, has_markup ? for_paragraphs(settings, inputs, has_attention()) : settings);
  return in_groups(inputs, [&](std::span<const Input> group) {
    return has_markup ? translate_paragraphs(translator, group) : translator(group);
  });
}

std::vector<std::string> Session::segments_of(const Document& document,
                                              const SearchSettings& settings) const {
  std::vector<std::string> segments = document.segments;
  for (const auto& [segment, label] : document.labels) {
    if ((settings.memory && !settings.memory->find(label, "").empty()) ||
        (settings.remember && !model().memory.find(label, "").empty()))
      segments[segment] = label;
  }
  return segments;
}

void Session::translate_segments(std::span<const std::string> segments,
                                 const SearchSettings& settings,
                                 const std::function<void(Translation)>& take) const {
  if (model().tags) {
    refuse("this model reads feature tags, which running text has none of; leave out --document");
  }
  if (!settings.prefix.empty()) refuse("a prefix is for one line; leave it out with --document");
  for_each_group(segments, [&](std::span<const std::string> group) {
    std::vector<Input> inputs;
    for (const std::string& segment : group) inputs.push_back({segment});
    for (Translation& translation : translate(inputs, settings)) take(std::move(translation));
  });
}

std::vector<TranslatedDocument> Session::translate(std::span<const Document> documents,
                                                   const SearchSettings& settings) const {
  std::vector<std::string> segments;
  for (const Document& document : documents)
    std::ranges::move(segments_of(document, settings), std::back_inserter(segments));
  std::vector<Translation> translations;
  translate_segments(segments, settings,
                     [&](Translation found) { translations.push_back(std::move(found)); });
  std::vector<TranslatedDocument> translated(documents.size());
  for (size_t d = 0, next = 0; d < documents.size(); ++d) {
    std::vector<std::string> texts;
    for (; texts.size() < documents[d].segments.size(); ++next) {
      texts.push_back(translations[next].value.hypotheses.front().text);
      translated[d].segments.push_back(std::move(translations[next]));
    }
    translated[d].text = documents[d].rebuild(texts);
  }
  return translated;
}

bool Session::uses_shortlist(const SearchSettings& settings) const {
  return translator_in(*workspaces().borrow(), settings).translator().uses_shortlist();
}

std::vector<Answer<PairScore>> Session::score(std::span<const InputPair> pairs,
                                              const ScoringSettings& settings) const {
  const ModelFile& scorer = only_text_model("score");
  const Workspaces::Loan space = workspaces().borrow();
  return in_groups(pairs, [&](std::span<const InputPair> group) {
    return score_pairs(*space->backend, scorer, group, settings);
  });
}

std::vector<AlignedPair> Session::align(std::span<const InputPair> pairs,
                                        const AlignerSettings& settings,
                                        const Session* reverse) const {
  const ModelFile& forward = aligning_model();
  const ModelFile* backward = reverse != nullptr ? &reverse->aligning_model() : nullptr;
  if (reverse != nullptr && !can_share_weights_with(*reverse)) {
    refuse("the two directions differ in precision or device; load them alike");
  }
  const bool by_reverse = reverse != nullptr && reverse->workspaces().backend().int16;
  const Workspaces::Loan space = (by_reverse ? reverse : this)->workspaces().borrow();
  return in_groups(pairs, [&](std::span<const InputPair> group) {
    return align_pairs(*space->backend, forward, backward, group, settings);
  });
}

HeadMaps Session::heads(const InputPair& pair, size_t most_weights) const {
  return head_maps(*workspaces().borrow()->backend, only_text_model("show its heads"), pair,
                   most_weights);
}

Dictionary Session::derive_dictionary(std::span<const InputPair> pairs,
                                      AlignmentOffset offset) const {
  const ModelFile& aligner = aligning_model();
  if (aligner.has_word_tokens())
    return regard::derive_dictionary(*workspaces().borrow()->backend, aligner, pairs, offset);
  Layered<AlignerSettings> settings({.max_input_length = kMostTokens});
  if (offset != AlignmentOffset::automatic)
    settings.set(settings->method.offset, offset, Origin::flag);
  settings->settle(settings, aligner, false);
  LinkCounter counter;
  for_each_group(pairs, [&](std::span<const InputPair> group) {
    for (size_t i = 0; const AlignedPair& found : align(group, *settings, nullptr)) {
      const auto source = split_words(group[i].source.text), target = split_words(group[i].target);
      for (const Link link : found.value.links)
        counter.add_words(source[link.source], target[link.target]);
      ++i;
    }
  });
  return counter.dictionary();
}

}  // namespace regard
