#include "base/fail.h"
#include "commands/commands.h"
#include "commands/common/config_file.h"
#include "commands/common/outputs.h"
#include "data/corpus.h"
#include "engine/session.h"
#include "tables/table_settings.h"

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

void run_dictionary(const Options& options, Listener& listener) {
  const DictionarySettings settings = *parse_settings<DictionarySettings>(options);
  require(!settings.model.empty(), "the model", "--model FILE");
  require(!settings.input.empty(), "the pairs to align", "--input SOURCE TARGET");
  const Session session(SafetensorsFile(settings.model), settings.machine);
  session.derive_dictionary({}, settings.alignment_offset);  // refuses a model that cannot
  std::vector<std::string> inputs{settings.model, settings.reading.config};
  for (const auto& files : settings.input) inputs.insert(inputs.end(), files.begin(), files.end());
  Output output(settings.output, inputs, listener);

  const TextCorpus text = TextCorpus::read(
      as_sources(settings.input), table_options_for(session.model(), settings.reading.table));
  const EncodedCorpus usable = encode_corpus(text, session.model().codec(), settings.max_length);
  text.messages().send_to(listener);
  if (!usable.skipped.empty()) listener.warn("skipped pairs: " + usable.skipped);
  std::vector<InputPair> pairs;
  pairs.reserve(usable.kept.size());
  for (const size_t i : usable.kept) pairs.push_back({text.input(i), text.target(i)});
  output.write(session.derive_dictionary(pairs, settings.alignment_offset).text());
  output.commit();
  session.report_profile(listener);
}

}  // namespace

const Command kDictionaryCommand{
    "dictionary", "Derive a word dictionary from pairs and a model's attention",
    "regard dictionary --model en-de.regard --input train.en train.de --output en-de.tsv",
    describe_settings<DictionarySettings>, run_dictionary};

}  // namespace regard
