#include "base/fail.h"
#include "commands/commands.h"
#include "commands/common/config_file.h"
#include "commands/common/streaming.h"
#include "data/corpus.h"
#include "tables/table_settings.h"

namespace regard {
namespace {

struct DictionarySettings {
  std::string model;
  std::vector<std::vector<std::string>> input;
  std::string output = "-";
  bool counts = true;
  TableSettings reading;
  AlignmentOffset alignment_offset = AlignmentOffset::automatic;
  int max_length = 250;
  MachineSettings machine;

  void declare(SettingList& list) {
    list.group("Files");
    list.add("model", model, "FILE",
             "A model with attention; without one, the links are learnt from the pairs");
    list.add("input", input, "PAIRS", "Two line-aligned files, or one table; repeat it for more");
    list.add("output", output, "FILE", "Where the dictionary goes, for `translate --dictionary`");
    list.add("counts", counts,
             "End each line with the number of links behind it; with a model of word tokens, only "
             "if this is given");
    reading.declare(list);
    reading.declare_languages(list);
    list.group("Alignment");
    declare_alignment_offset(list, alignment_offset).needs("--model", [this] {
      return !model.empty();
    });
    list.add("max-length", max_length, {1, kMostTokens},
             "Skip pairs with more words, or more of a model's tokens, than this on a side");
    machine.declare(list);
  }
};

Dictionary derive_from_pairs(const DictionarySettings& settings, Listener& listener) {
  CorpusAligner aligner({.max_input_length = settings.max_length}, settings.machine);
  int64_t skipped = 0;
  for (const auto& files : settings.input) {
    add_pairs(aligner, files, settings.reading.table, listener,
              [&](const Warning& /*too_long*/, const std::string& /*where*/) { ++skipped; });
  }
  if (skipped > 0) {
    listener.warn(
        fmt::format("skipped pairs: {} longer than --max-length {}", skipped, settings.max_length));
  }
  if (aligner.lacks_spaces(kSourceSide) != aligner.lacks_spaces(kTargetSide)) {
    listener.warn(
        "one side has hardly any spaces, so its entries are whole texts; put spaces between its "
        "words first");
  }
  return aligner.derive_dictionary(listener);
}

Dictionary derive_by_model(const Session& session, const DictionarySettings& settings,
                           Listener& listener) {
  const TextCorpus text = TextCorpus::read(
      as_sources(settings.input), table_options_for(session.model(), settings.reading.table));
  const EncodedCorpus usable = encode_corpus(text, session.model().codec(), settings.max_length);
  text.messages().send_to(listener);
  if (!usable.skipped.empty()) listener.warn("skipped pairs: " + usable.skipped);
  std::vector<InputPair> pairs;
  pairs.reserve(usable.kept.size());
  for (const size_t i : usable.kept) pairs.push_back({text.input(i), text.target(i)});
  return session.derive_dictionary(pairs, settings.alignment_offset);
}

void run_dictionary(const Options& options, Listener& listener) {
  auto settings = parse_settings<DictionarySettings>(options);
  require(!settings->input.empty(), "the pairs to align", "--input SOURCE TARGET");
  for (const std::string& warning : settings.unused()) listener.warn(warning);
  std::optional<Session> session;
  if (settings.is_given(settings->model)) {
    require(!settings->model.empty(), "the model", "--model FILE");
    session = Session(SafetensorsFile(settings->model), settings->machine)
                  .between(settings->reading.languages());
    session->derive_dictionary({}, settings->alignment_offset);  // refuses a model that cannot
    // Programs that read such a model's dictionary expect three columns.
    if (session->model().has_word_tokens()) settings.set(settings->counts, false, Origin::model);
  }
  std::vector<std::string> inputs{settings->model, settings->reading.config};
  for (const auto& files : settings->input) inputs.insert(inputs.end(), files.begin(), files.end());
  Output output(settings->output, inputs, listener);

  const Dictionary dictionary = session ? derive_by_model(*session, *settings, listener)
                                        : derive_from_pairs(*settings, listener);
  const std::string text = dictionary.text(settings->counts);
  if (text.empty())
    refuse("no word of {} has a link; a pair needs text on both sides", settings->input[0][0]);
  output.write(text);
  output.commit();
  if (session) session->report_profile(listener);
}

}  // namespace

const Command kDictionaryCommand{"dictionary",
                                 "List each source word's commonest translation in some pairs",
                                 "regard dictionary --input train.en train.de --output en-de.tsv",
                                 describe_settings<DictionarySettings>, run_dictionary};

}  // namespace regard
