#include "commands/dictionary.h"

#include "base/fail.h"
#include "commands/common/job.h"
#include "commands/common/outputs.h"
#include "data/lexicon.h"
#include "settings/config_file.h"

namespace regard {
namespace {

struct DictionarySettings {
  std::string model;
  std::vector<std::vector<std::string>> input;
  std::string output = "-";
  TableSettings reading;
  AlignmentOffset alignment_offset = AlignmentOffset::automatic;
  int max_length = 250;
  MachineSettings machine;

  void declare(SettingList& list) {
    list.group("Files");
    list.add("model", model, "FILE", "A model with attention and word tokens");
    list.add("input", input, "PAIRS", "The pairs to align, usually those it was trained on");
    list.add("output", output, "FILE", "Where the dictionary goes, for `translate --dictionary`");
    reading.declare(list);
    reading.declare_languages(list);
    list.group("Alignment");
    declare_alignment_offset(list, alignment_offset);
    list.add("max-length", max_length, {1, kMostTokens},
             "Skip pairs with more words than this on a side");
    machine.declare(list);
  }
};

}  // namespace

std::vector<OptionInfo> dictionary_options() { return describe_settings<DictionarySettings>(); }

void run_dictionary(const Options& options, Listener& listener) {
  const auto settings = read_settings<DictionarySettings>(with_config(options));
  require(!settings.model.empty(), "the model", "--model FILE");
  require(!settings.input.empty(), "the pairs to align", "--input SOURCE TARGET");
  Backend backend = settings.machine.make_backend();
  const ModelFile model = load_attending_model(settings.model, backend);
  if (model.source->kind() != TokenKind::word || model.target->kind() != TokenKind::word) {
    refuse(
        "a dictionary stands in for unknown words, and {} does not have words as tokens; use a "
        "model trained with --tokens word",
        settings.model);
  }
  std::vector<std::string> inputs{settings.model, config_path(options)};
  for (const auto& files : settings.input) inputs.insert(inputs.end(), files.begin(), files.end());
  Results results(settings.output, inputs, listener);

  const TextCorpus text =
      TextCorpus::read(settings.input, table_options_for(model, settings.reading.table));
  const EncodedCorpus pairs = encode_corpus(text, model.codec(), settings.max_length);
  report_reading(text.notes(), text.warnings(), listener);
  if (!pairs.skipped.empty()) listener.warn("skipped pairs: " + pairs.skipped);
  results.write(derive_dictionary(backend, model, text, pairs, settings.alignment_offset).text());
  results.commit();
  report_profile(backend, listener);
}

}  // namespace regard
