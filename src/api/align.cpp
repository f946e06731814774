#include "api/align.h"

#include "api/job.h"
#include "api/symbol_warnings.h"
#include "api/translation_formats.h"
#include "base/config_file.h"
#include "base/fail.h"
#include "search/aligner.h"
#include "search/two_way_links.h"
#include "tables/pairs.h"

namespace regard {
namespace {

enum class LinkFormat { text, jsonl };

struct AlignSettings {
  std::string model, reverse_model;
  std::vector<std::string> input;
  std::string output = "-";
  LinkFormat format = LinkFormat::text;
  TableSettings reading;
  Units units;
  Aligner::Method method;
  Combination combine = Combination::geometric_mean;
  double threshold = -1;
  int max_input_length = 0;
  int batch_size = kScoredTogether;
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
    list.group("Alignment");
    units.declare(list);
    declare_alignment_offset(list, method.offset);
    list.add("posterior", method.posterior,
             "Weigh the attention by how well each source word predicts the word that came; "
             "slower, and far more accurate");
    list.add("combine", combine,
             {"geometric-mean", "mean", "intersection", "grow-diagonal", "grow-diagonal-final-and",
              "union"},
             "How two directions become one: by their mean attention, or from their best links");
    list.add(
        "threshold", threshold, {0, 1},
        "The weight that a link needs; by default 0.25 for the geometric mean, 0.2 for the mean "
        "(0.4 with --posterior), and otherwise 0 (0.35 with --posterior in one direction)");
    list.add("max-input-length", max_input_length, {1, kMostTokens},
             "A pair with more tokens on a side gets a warning and no links; by default as many "
             "as in translating");
    list.add("batch-size", batch_size, {1, 10000}, "Pairs aligned together");
    machine.declare(list);
  }

  bool is_two_way() const { return !reverse_model.empty(); }

  // These were chosen on the trial sentences of the Hansards.
  double usual_threshold() const {
    if (!is_two_way()) return method.posterior ? 0.35 : 0;
    if (combine == Combination::mean) return method.posterior ? 0.4 : 0.2;
    return combine == Combination::geometric_mean ? 0.25 : 0;
  }

  void reconcile(const Options& chosen) {
    require(!model.empty(), "the model", "--model FILE");
    require(!input.empty(), "the pairs to align", "--input SOURCE TARGET");
    require(is_two_way() || !chosen.contains("combine"), "the other direction to --combine",
            "--reverse-model FILE");
    if (method.posterior && method.offset == AlignmentOffset::next_step) {
      refuse("--posterior weighs the step that predicts a word; leave out --alignment-offset 1");
    }
    if (threshold < 0) threshold = usual_threshold();
    if (is_two_way() && takes_mean(combine) && threshold == 0) {
      refuse("with --threshold 0 the mean would link every word to every other; raise it");
    }
  }
};

struct BothWays {
  Aligner::Pair forward, backward;
  bool is_answered = true;  // a title or a header is not

  size_t bytes() const { return (forward.source.tokens.size() + forward.target.size()) * 32; }
};

Model load_attending(const std::string& path, Backend& backend) {
  Model model = load_model(path, backend);
  if (!model.settings.attends()) {
    refuse("{} has no attention to align words by; use a model that has", path);
  }
  return model;
}

void warn_if_same_way(const Model& model, const Model& reverse, const AlignSettings& settings,
                      Listener& listener) {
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

class AlignJob {
 public:
  AlignJob(const AlignSettings& settings, Listener& listener)
      : settings_(settings),
        listener_(listener),
        backend_(settings.machine.make_backend()),
        model_(load_attending(settings.model, backend_)),
        forward_(backend_, model_, settings.units, settings.method),
        most_tokens_(settings.max_input_length > 0
                         ? settings.max_input_length
                         : read_settings<ModelSearch>(model_.search).max_input_length),
        symbols_(listener) {
    if (!settings.is_two_way()) return;
    reverse_ = load_attending(settings.reverse_model, backend_);
    backward_.emplace(backend_, *reverse_, Units{settings.units.target, settings.units.source},
                      settings.method);
    warn_if_same_way(model_, *reverse_, settings, listener);
  }

  void run(const std::string& config) {
    const auto reader =
        open_pairs(settings_.input, settings_.reading.for_model(model_), ReadMode::streamed);
    std::vector<std::string> inputs = settings_.input;
    inputs.insert(inputs.end(), {settings_.model, settings_.reverse_model, config});
    Results results(settings_.output, inputs, listener_);
    answer_in_groups<BothWays>(
        *reader, [&] { return next_row(*reader); },
        [&](const std::vector<BothWays>& rows) { results.write(answer(rows)); });
    results.commit();
    symbols_.finish();
    if (settings_.input.size() == 1) report_reading(*reader, listener_);
    if (spells_lone_words_ && !has_phrases_) {
      listener_.note("Every source is one word. To link its letters, add --source-units char.");
    }
    report_profile(backend_, listener_);
  }

 private:
  std::optional<BothWays> next_row(PairReader& reader) {
    TextPair text;
    if (!reader.next(text)) return std::nullopt;
    if (!text.is_answered()) return BothWays{.is_answered = false};
    BothWays row{forward_.read(text.source, text.target, most_tokens_)};
    if (backward_) {
      const std::string_view source = without_tags(text.source, model_.tags != nullptr);
      const std::string tags = reverse_->tags ? text.source.substr(source.size()) : "";
      row.backward = backward_->read(text.target + tags, source, most_tokens_);
    }
    for (const Aligner::Pair* pair : {&row.forward, &row.backward}) {
      if (!text.was_cut && !pair->source.was_cut && std::ssize(pair->target) <= most_tokens_) {
        continue;
      }
      listener_.warn(fmt::format(
          "{}: too long, so it has no links; split it, or raise --max-input-length from {}",
          reader.where(), most_tokens_));
      return BothWays{};
    }
    symbols_.check(novelty_of(row.forward.source, model_), [&] { return reader.where(); });
    const UnitMap& units = row.forward.source_units;
    spells_lone_words_ = spells_lone_words_ || (units.units == 1 && units.tokens.size() > 1);
    has_phrases_ = has_phrases_ || units.units > 1;
    return row;
  }

  std::vector<UnitAttention> attend(Aligner& aligner, std::span<const BothWays> rows,
                                    Aligner::Pair BothWays::*direction) const {
    std::vector<const Aligner::Pair*> pairs;
    pairs.reserve(rows.size());
    for (const BothWays& row : rows) pairs.push_back(&(row.*direction));
    return aligner(pairs, settings_.batch_size);
  }

  std::string answer(std::span<const BothWays> rows) {
    const std::vector<UnitAttention> forward = attend(forward_, rows, &BothWays::forward);
    std::vector<UnitAttention> backward;
    if (backward_) backward = attend(*backward_, rows, &BothWays::backward);
    std::string lines;
    for (size_t i = 0; i < rows.size(); ++i) {
      if (!rows[i].is_answered) continue;
      const Links links =
          backward_ ? combine_links(forward[i], backward[i], settings_.combine, settings_.threshold)
                    : best_links(forward[i], settings_.threshold);
      lines += settings_.format == LinkFormat::text
                   ? to_pharaoh(links) + '\n'
                   : as_jsonl(links, forward[i], backward_ ? &backward[i] : nullptr);
    }
    return lines;
  }

  const AlignSettings& settings_;
  Listener& listener_;
  Backend backend_;
  Model model_;
  std::optional<Model> reverse_;
  Aligner forward_;
  std::optional<Aligner> backward_;
  int most_tokens_;
  SymbolWarnings symbols_;
  bool spells_lone_words_ = false, has_phrases_ = false;
};

}  // namespace

std::vector<OptionInfo> align_options() { return describe_settings<AlignSettings>(); }

void run_align(const Options& options, Listener& listener) {
  const Options chosen = with_config(options);
  auto settings = read_settings<AlignSettings>(chosen);
  settings.reconcile(chosen);
  AlignJob(settings, listener).run(config_path(options));
}

}  // namespace regard
