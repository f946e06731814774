#include "base/fail.h"
#include "commands/commands.h"
#include "commands/common/config_file.h"
#include "commands/common/streaming.h"
#include "tables/table_settings.h"

namespace regard {
namespace {

enum class LinkFormat { text, jsonl };

struct AlignSettings {
  std::string model, reverse_model;
  std::vector<std::string> input;
  std::vector<std::vector<std::string>> train;
  std::string output = "-";
  LinkFormat format = LinkFormat::text;
  TableSettings reading;
  AlignerSettings aligning;
  MachineSettings machine;

  void declare(SettingList& list) {
    list.group("Files");
    list.add(
        "model", model, "FILE",
        "A model from the source to the target; without one, the links are learnt from the pairs");
    list.add("reverse-model", reverse_model, "FILE",
             "One from the target to the source, to combine with it");
    list.add("input", input, "PAIRS", "Two line-aligned files, or one table");
    list.add("train", train, "PAIRS",
             "With no model, more pairs to learn from, which are not printed; repeat it for more");
    list.add("output", output, "FILE", "Where the links go");
    list.add("format", format, {"text", "jsonl"},
             "Pharaoh links alone, or with the weights that they come from");
    reading.declare(list);
    reading.declare_languages(list);
    aligning.declare(list);
    machine.declare(list);
  }

  std::vector<std::string> files_read() const {
    std::vector<std::string> files{model, reverse_model, reading.config};
    files.insert(files.end(), input.begin(), input.end());
    for (const auto& more : train) files.insert(files.end(), more.begin(), more.end());
    return files;
  }

  std::string line_for(const Alignment& found) const {
    return format == LinkFormat::text ? to_pharaoh(found.links) : to_json(found);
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
  const bool is_reversed = text.source_language != text.target_language &&
                           text.languages() == reverse.text.languages().reversed();
  if (is_reversed ||
      (!same_languages && !same_tokens && !same_file(settings.model, settings.reverse_model)))
    return;
  listener.warn(fmt::format(
      "{} seems to translate the same way as {}; train it with source and target exchanged",
      settings.reverse_model, settings.model));
}

void align_without_model(Layered<AlignSettings>& parsed, Listener& listener) {
  const AlignSettings& settings = *parsed;
  require(settings.reverse_model.empty(), "the other direction's model too", "--model FILE");
  settings.aligning.settle_without_model(parsed);
  Output output(settings.output, settings.files_read(), listener);
  CorpusAligner aligner(settings.aligning, settings.machine);
  LineWarnings warnings(listener);
  add_pairs(
      aligner, settings.input, settings.reading.table, listener,
      [&](const Warning& warning, const std::string& where) { warnings.add(warning, where); });
  const int64_t printed = aligner.size();
  int64_t skipped = 0;
  for (const auto& files : settings.train) {
    add_pairs(aligner, files, settings.reading.table, listener,
              [&](const Warning& /*too_long*/, const std::string& /*where*/) { ++skipped; });
  }
  if (skipped > 0)
    listener.warn(
        fmt::format("skipped pairs of --train: {} longer than --max-input-length", skipped));
  for (const int side : {kSourceSide, kTargetSide}) {
    if (!aligner.lacks_spaces(side)) continue;
    listener.note(
        fmt::format("Most {0}s are one word. To link their letters, add --{0}-units char.",
                    side == kSourceSide ? "source" : "target"));
  }

  aligner.align(printed, settings.format == LinkFormat::jsonl, listener,
                [&](std::span<const Alignment> found) {
                  std::string lines;
                  for (const Alignment& alignment : found)
                    lines += settings.line_for(alignment) + '\n';
                  output.write(lines);
                });
  output.commit();
}

void align_by_model(Layered<AlignSettings>& parsed, Listener& listener) {
  const AlignSettings& settings = *parsed;
  require(!settings.model.empty(), "the model", "--model FILE");
  if (!settings.train.empty())
    refuse("--train is for learning links with no model; leave out that flag, or --model");
  const Session session = Session(SafetensorsFile(settings.model), settings.machine)
                              .between(settings.reading.languages());
  settings.aligning.settle(parsed, session.model(), !settings.reverse_model.empty());
  std::unique_ptr<Session> reverse;
  if (!settings.reverse_model.empty())
    reverse =
        std::make_unique<Session>(Session(SafetensorsFile(settings.reverse_model), settings.machine)
                                      .between(session.model().text.languages().reversed()));
  session.align({}, settings.aligning, reverse.get());  // refuses models that cannot
  if (reverse) warn_if_same_way(session.model(), reverse->model(), settings, listener);
  Output output(settings.output, settings.files_read(), listener);

  // The links of a list of words say nothing unless they are between letters.
  bool any_spelt = false, any_phrase = false;
  const auto answer = [&](std::span<const InputPair> pairs) {
    std::vector<Answer<std::string>> lines;
    for (AlignedPair& found : session.align(pairs, settings.aligning, reverse.get())) {
      any_spelt = any_spelt || (found.source_units == 1 && found.source_tokens > 1);
      any_phrase = any_phrase || found.source_units > 1;
      lines.push_back({settings.line_for(found.value), std::move(found.warnings)});
    }
    return lines;
  };
  answer_pairs(settings.input, settings.reading.table, session, answer, "has no links", output,
               listener);
  if (any_spelt && !any_phrase)
    listener.note("Every source is one word. To link its letters, add --source-units char.");
  session.report_profile(listener);
}

void run_align(const Options& options, Listener& listener) {
  auto settings = parse_settings<AlignSettings>(options);
  require(!settings->input.empty(), "the pairs to align", "--input SOURCE TARGET");
  (settings.is_given(settings->model) ? align_by_model : align_without_model)(settings, listener);
}

}  // namespace

const Command kAlignCommand{"align", "Link the words of each pair, with or without a model",
                            "regard align --input text.en text.de --output text.links",
                            describe_settings<AlignSettings>, run_align};

}  // namespace regard
