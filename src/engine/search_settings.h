#pragma once

#include <memory>
#include <string>

#include "align/alignment.h"
#include "align/dictionary.h"
#include "documents/document.h"
#include "faithful/glossary.h"
#include "faithful/translation_memory.h"
#include "model_file/search_defaults.h"
#include "search/step_policy.h"

namespace regard {

// Which of the settings a command offers. The libraries offer those of `translate` and `caption`.
enum class SearchUse { translate, caption, report, serve };

// A setting that is declared here reaches the program, C, C++ and Python, and with over_http() the
// server's requests.
struct SearchSettings {
  SearchDefaults model;
  SearchUse use = SearchUse::translate;
  int n_best = 1;
  int max_output_length = 0;
  int batch_size = 0;
  Mixture ensemble = Mixture::logits;
  bool document = false;
  DocumentFormat document_format = DocumentFormat::automatic;
  bool by_word = false;
  bool splits_sentences = false;  // of a line, even for a model that would read it whole
  bool allow_unknown = true;
  bool replace_unknown = false;
  std::string dictionary_path;
  AlignmentOffset alignment_offset = AlignmentOffset::automatic;
  bool attention_weights = false;
  bool alignments = false;
  bool posterior = false;
  Units units;
  bool sample = false;
  double temperature = -1;  // this and the next three are unset unless they are given
  int top_k = 0;
  double top_p = 0;
  int mbr = 0;
  int seed = 1;  // of those, and of HardAttentionMode::sample
  std::vector<std::string> protect;
  bool no_protect = false;
  std::vector<std::string> glossary_paths, memory_paths;
  std::vector<std::string> terms;  // a source, its target, a source...
  bool remember = true;
  std::string prefix;

  std::shared_ptr<const Dictionary> dictionary;  // from read_files()
  std::shared_ptr<const Glossary> glossary;      // from TermFiles, and add_terms()
  std::shared_ptr<const TranslationMemory> memory;

  void declare(SettingList& list);
  // Takes the format from the name of the input, where it is open.
  void settle_document(std::string_view path);
  // The dictionary, the glossaries and the memories, which no output may be.
  std::vector<std::string> files() const;
  void read_files(const ReadOptions& options);
  // Puts the `terms` in the glossary.
  void add_terms();
  bool operator==(const SearchSettings&) const = default;

  // Whether the inputs are paragraphs with codes. An output's attention is then between units.
  bool has_markup() const { return document_format > DocumentFormat::text; }
  bool replaces_unknown() const { return replace_unknown || dictionary; }
  bool needs_attention() const { return attention_weights || alignments || replaces_unknown(); }
  std::optional<Sampling> sampling() const;
  // Hypotheses for each input: the beam's, or the draws.
  int width() const { return mbr > 0 ? mbr : sampling() ? n_best : model.beam_size; }
  int shortest_output(size_t source_tokens) const;
  int longest_output(size_t source_tokens) const;
};

constexpr int kMostLocalTokens = 10'000;  // that local attention reads unless told otherwise

}  // namespace regard
