#include "commands/align.h"

#include "align/pair_aligner.h"
#include "base/fail.h"
#include "commands/common/job.h"
#include "commands/common/pair_stream.h"
#include "settings/config_file.h"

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

// Notices a list of words, whose links say nothing unless they are between letters.
struct LoneWords {
  void see(const UnitMap& source) {
    any_spelt = any_spelt || (source.units == 1 && source.tokens.size() > 1);
    any_phrase = any_phrase || source.units > 1;
  }
  void report(Listener& listener) const {
    if (!any_spelt || any_phrase) return;
    listener.note("Every source is one word. To link its letters, add --source-units char.");
  }

  bool any_spelt = false, any_phrase = false;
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

}  // namespace

std::vector<OptionInfo> align_options() { return describe_settings<AlignSettings>(); }

void run_align(const Options& options, Listener& listener) {
  const Options chosen = with_config(options);
  auto settings = read_settings<AlignSettings>(chosen);
  require(!settings.model.empty(), "the model", "--model FILE");
  require(!settings.input.empty(), "the pairs to align", "--input SOURCE TARGET");
  const bool two_way = !settings.reverse_model.empty();
  settings.aligning.reconcile(chosen, two_way);
  Backend backend = settings.machine.make_backend();
  const ModelFile model = load_attending_model(settings.model, backend);
  std::optional<ModelFile> reverse;
  if (two_way) {
    reverse = load_attending_model(settings.reverse_model, backend);
    warn_if_same_way(model, *reverse, settings, listener);
  }
  std::vector<std::string> inputs = settings.input;
  inputs.insert(inputs.end(), {settings.model, settings.reverse_model, config_path(options)});
  Results results(settings.output, inputs, listener);

  PairAligner aligner(backend, model, reverse ? &*reverse : nullptr, settings.aligning);
  LoneWords lone_words;
  const auto prepare = [&](const TextPair& text) {
    PairAligner::Pair pair =
        text.was_cut ? aligner.too_long() : aligner.read(text.source, text.target);
    lone_words.see(pair.forward.source_units);
    const size_t tokens = pair.forward.source.tokens.size() + pair.forward.target.size();
    return PreparedPair<PairAligner::Pair>{std::move(pair), tokens * 32};
  };
  const auto answer = [&](std::span<const PairAligner::Pair* const> pairs) {
    std::string lines;
    for (const Alignment& found : aligner(pairs)) {
      lines += settings.format == LinkFormat::text ? to_pharaoh(found.links) : to_json(found);
      lines += '\n';
    }
    return lines;
  };
  answer_pairs<PairAligner::Pair>(settings.input, table_options_for(model, settings.reading.table),
                                  prepare, answer, results, listener);
  lone_words.report(listener);
  report_profile(backend, listener);
}

}  // namespace regard
