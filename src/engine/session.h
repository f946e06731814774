#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "documents/document.h"
#include "engine/head_maps.h"
#include "engine/pair_aligner.h"
#include "engine/pair_scorer.h"
#include "engine/workspaces.h"

namespace regard {

struct TranslatedDocument {
  std::string text;
  std::vector<Translation> segments;
};

// The one way to load and run a model or an ensemble: the commands, the server, the libraries and
// validation all come through here. Copies are cheap and share the weights, and any number of
// threads may call one at once. Each job gives an answer for each item, in order.
class Session {
 public:
  Session(SafetensorsFile file, const MachineSettings& machine);
  // Several make an ensemble.
  static Session load(std::span<const std::string> paths, const MachineSettings& machine);
  // It takes its defaults and threads from the first member. Refuses members that do not fit.
  static Session ensemble(std::span<const Session> members);
  // For a model in training, whose weights are on this back end. Both must outlive it.
  Session(const ModelFile& model, Backend& backend);

  // For a model of several languages, which does no job until they are chosen. Either may be left
  // out where only one fits. Any other model is given back as it is.
  Session between(const LanguagePair& languages) const;

  // Of an ensemble, the first.
  const ModelFile& model() const;
  bool has_attention() const;
  // Refuse a model that reads the other.
  void expect_text() const;
  void expect_pictures() const;

  // Texts, pictures, or the segments of a document with markup. With none, it only refuses settings
  // that the model cannot serve.
  std::vector<Translation> translate(std::span<const Input> inputs,
                                     const SearchSettings& settings) const;
  std::vector<TranslatedDocument> translate(std::span<const Document> documents,
                                            const SearchSettings& settings) const;
  // Its segments. A label that a memory knows keeps its mark, and so gets the key that was chosen.
  std::vector<std::string> segments_of(const Document& document,
                                       const SearchSettings& settings) const;
  // For a long document: hands each segment's answer over as it comes.
  void translate_segments(std::span<const std::string> segments, const SearchSettings& settings,
                          const std::function<void(Translation)>& take) const;
  bool uses_shortlist(const SearchSettings& settings) const;

  std::vector<Answer<PairScore>> score(std::span<const InputPair> pairs,
                                       const ScoringSettings& settings) const;
  // `reverse` is null, or a model from the target to the source.
  std::vector<AlignedPair> align(std::span<const InputPair> pairs, const AlignerSettings& settings,
                                 const Session* reverse) const;
  // As head_maps().
  HeadMaps heads(const InputPair& pair, size_t most_weights) const;
  // No side of a pair may be blank.
  Dictionary derive_dictionary(std::span<const InputPair> pairs, AlignmentOffset offset) const;

  Workspaces& workspaces() const;
  void report_profile(Listener& listener) const {
    regard::report_profile(workspaces().backend(), listener);
  }

 private:
  struct State;

  explicit Session(std::shared_ptr<State> state) : state_(std::move(state)) {}
  LineTranslator& translator_in(Workspace& space, const SearchSettings& settings) const;
  // Refuses an ensemble, which cannot do this `job`, and a model of pictures.
  const ModelFile& only_text_model(std::string_view job) const;
  const ModelFile& aligning_model() const;
  // Refuses a model whose languages are yet to be chosen.
  std::vector<const ModelFile*> chosen_models() const;
  bool can_share_weights_with(const Session& other) const;

  std::shared_ptr<State> state_;
  std::vector<const ModelFile*> models_;  // the state's, or a direction of each
};

}  // namespace regard
