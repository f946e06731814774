#include "base/fail.h"
#include "commands/commands.h"
#include "commands/common/config_file.h"
#include "commands/common/pair_stream.h"
#include "tables/table_settings.h"

namespace regard {
namespace {

enum class LinkFormat { text, jsonl };

struct AlignSettings {
  std::string model, reverse_model;
  std::vector<std::string> input;
  std::string output = "-";
  LinkFormat format = LinkFormat::text;
  TableSettings reading;
  AlignerSettings aligning;
  MachineSettings machine;

  void declare(SettingList& list) {
    list.group("Files");
    list.add("model", model, "FILE", "A model from the source to the target");
    list.add("reverse-model", reverse_model, "FILE",
             "One from the target to the source, to combine with it; best with --posterior");
    list.add("input", input, "PAIRS", "Two line-aligned files, or one table");
    list.add("output", output, "FILE", "Where the links go");
    list.add("format", format, {"text", "jsonl"},
             "Pharaoh links alone, or with the weights that they come from");
    reading.declare(list);
    reading.declare_languages(list);
    aligning.declare(list);
    machine.declare(list);
  }
};

void warn_if_same_way(const ModelFile& model, const ModelFile& reverse,
                      const AlignSettings& settings, Listener& listener) {
  const TextSettings& text = model.text;
  const bool same_languages = text.source_language != text.target_language &&
                              text.source_language == reverse.text.source_language &&
                              text.target_language == reverse.text.target_language;
  const bool same_tokens = model.source->save() != model.target->save() &&
                           model.source->save() == reverse.source->save();
  if (!same_languages && !same_tokens && !same_file(settings.model, settings.reverse_model)) return;
  listener.warn(fmt::format(
      "{} seems to translate the same way as {}; train it with source and target exchanged",
      settings.reverse_model, settings.model));
}

void run_align(const Options& options, Listener& listener) {
  const auto parsed = parse_settings<AlignSettings>(options);
  const AlignSettings& settings = *parsed;
  require(!settings.model.empty(), "the model", "--model FILE");
  require(!settings.input.empty(), "the pairs to align", "--input SOURCE TARGET");
  settings.aligning.check(parsed, !settings.reverse_model.empty());
  const Session session(SafetensorsFile(settings.model), settings.machine);
  std::unique_ptr<Session> reverse;
  if (!settings.reverse_model.empty())
    reverse = std::make_unique<Session>(SafetensorsFile(settings.reverse_model), settings.machine);
  session.align({}, settings.aligning, reverse.get());  // refuses models that cannot
  if (reverse) warn_if_same_way(session.model(), reverse->model(), settings, listener);
  std::vector<std::string> inputs = settings.input;
  inputs.insert(inputs.end(), {settings.model, settings.reverse_model, settings.reading.config});
  Output output(settings.output, inputs, listener);

  // The links of a list of words say nothing unless they are between letters.
  bool any_spelt = false, any_phrase = false;
  const auto answer = [&](std::span<const InputPair> pairs) {
    std::vector<Answer<std::string>> lines;
    for (AlignedPair& found : session.align(pairs, settings.aligning, reverse.get())) {
      any_spelt = any_spelt || (found.source_units == 1 && found.source_tokens > 1);
      any_phrase = any_phrase || found.source_units > 1;
      lines.push_back({settings.format == LinkFormat::text ? to_pharaoh(found.value.links)
                                                           : to_json(found.value),
                       std::move(found.warnings)});
    }
    return lines;
  };
  answer_pairs(settings.input, settings.reading.table, session, answer, "has no links", output,
               listener);
  if (any_spelt && !any_phrase)
    listener.note("Every source is one word. To link its letters, add --source-units char.");
  session.report_profile(listener);
}

}  // namespace

const Command kAlignCommand{
    "align", "Link the words of each pair by a model's attention",
    "regard align --model en-de.regard --reverse-model de-en.regard --input test.en test.de",
    describe_settings<AlignSettings>, run_align};

}  // namespace regard
