#pragma once

#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "regard/error.h"
#include "regard/listener.h"
#include "regard/options.h"
#include "regard/picture.h"
#include "regard/results.h"
#include "regard/wording.h"

namespace regard {

// Of one source or target, which is as much as a line of a file may have.
constexpr size_t kMostTextBytes = size_t{1} << 20;

struct SourceAndTarget {
  std::string source, target;
};

struct ModelInfo {
  std::string source_language, target_language;  // empty if they were not given in training
  bool reads_tags = false;
  bool reads_pictures = false;
  bool has_attention = false;
  Options settings;  // as `regard info` lists them, with the defaults for search
};

// A trained model, or an ensemble. Copies are cheap and share the weights, and any number of
// threads may call one at once. Every answer equals the command line's.
//
// Options are the flags of the command of the same name, less those for files. A source is UTF-8
// text, followed by a tab and its feature tags if the model reads any: "gehen\tV;PST". With
// "document", it is running text of any number of lines, and its one result has them all. With
// "document-format", it is a page, a catalogue or the like. A wrong call or bad input throws
// InputError, and any other failure Error.
class REGARD_API Model {
 public:
  // `machine` takes "threads", "precision" and "device". One call at a time gets those threads,
  // and calls that overlap it each work on their caller's. With "threads" 1, none is started.
  static Model load(const std::string& path, const Options& machine = {});
  // The bytes of a model's file. They are not needed afterwards. `name` is for messages.
  static Model from_bytes(std::string_view bytes, const Options& machine = {},
                          const std::string& name = "the model");
  // It translates, and takes its defaults and threads from the first member.
  static Model ensemble(std::span<const Model> members);

  // The same model, whose warnings speak to the users of another front end.
  Model with_wording(const Wording& wording) const;

  const ModelInfo& info() const;
  // Of a model of several languages: each source and target that it was trained on. Every call then
  // chooses with the options "target-language" and, if that leaves several, "source-language".
  std::vector<std::pair<std::string, std::string>> directions() const;

  // Each gives an answer for each item, in order. Many items in one call go faster.
  std::vector<Result> translate(std::span<const std::string> sources,
                                const Options& options = {}) const;
  std::vector<Result> caption(std::span<const Picture> pictures, const Options& options = {}) const;
  std::vector<PairScore> score(std::span<const SourceAndTarget> pairs,
                               const Options& options = {}) const;
  // `reverse` is a model from the target to the source, to combine with this one.
  std::vector<Alignment> align(std::span<const SourceAndTarget> pairs, const Options& options = {},
                               const Model* reverse = nullptr) const;

  // Writes a file of the same kind, whole or not at all, and returns any warnings. The kind goes by
  // the input's ending, or by "document-format".
  std::vector<std::string> translate_file(const std::string& input, const std::string& output,
                                          const Options& options = {}) const;

  Result translate(const std::string& source, const Options& options = {}) const;
  // Without this, {"a", "b"} would make one string of what lies between two pointers.
  std::vector<Result> translate(std::initializer_list<std::string> sources,
                                const Options& options = {}) const {
    return translate(std::span(sources), options);
  }

 private:
  struct State;
  explicit Model(std::shared_ptr<const State> state);

  std::shared_ptr<const State> state_;
};

// Links each pair's words with no model, by learning from the pairs and from those of `train`.
// `options` are the flags of `regard align`, with "threads". A `listener` is told of the progress,
// and can stop it. The "attention" of an alignment is the probability of each link.
REGARD_API std::vector<Alignment> align(std::span<const SourceAndTarget> pairs,
                                        const Options& options = {},
                                        std::span<const SourceAndTarget> train = {},
                                        Listener* listener = nullptr,
                                        const Wording* wording = nullptr);

}  // namespace regard
