#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/wording.h"
#include "metrics/metric.h"
#include "os/terminal.h"
#include "pipeline/preparation.h"

namespace regard {
namespace {

constexpr size_t kMostBytesShown = 200;

std::string as_shell_word(const std::string& path) {
  return os::quoted_for_shell(path.starts_with('-') ? "./" + path : path);
}

std::vector<std::string> outputs_for(const Session& whole, const TextCorpus& pairs) {
  std::vector<std::string> outputs;
  for (size_t first = 0, end = 0; first < pairs.size(); first = end) {
    std::vector<Input> inputs;
    for (; end < pairs.size() && pairs.part_of(end) == pairs.part_of(first); ++end)
      inputs.push_back(pairs.input(end));
    const Session session = whole.between(pairs.label(first).languages);
    for (Translation& found :
         session.translate(inputs, {.model = session.model().search, .remember = false}))
      outputs.push_back(std::move(found.value.hypotheses.front().text));
  }
  return outputs;
}

std::string describe_pairs(const Corpus& corpus) {
  std::array<size_t, 3> counts{};
  for (size_t p = 0; p < corpus.parts.size(); ++p)
    counts.at(static_cast<size_t>(corpus.parts[p].label.kind)) += corpus.size_of_part(p);
  const auto [given, back_translated, entries] = counts;
  return fmt::format(
      "{}{}{}", given,
      back_translated > 0 ? fmt::format(" and {} back-translated", back_translated) : "",
      entries > 0 ? fmt::format(" and {} from lexicons", entries) : "");
}

// Whoever compares local attention with global should know if the window leaves nothing out.
void note_wide_window(const NetworkSettings& network, const Sentences& sources,
                      Listener& listener) {
  if (!network.is_local()) return;
  size_t covered = 0;
  for (size_t i = 0; i < sources.size(); ++i)
    covered += std::ssize(sources[i]) <= network.window ? 1 : 0;
  if (2 * covered <= sources.size()) return;
  listener.note(fmt::format(
      "Window:   it reaches across all of {}% of the sources; lower --window to see it move",
      100 * covered / sources.size()));
}

}  // namespace

TextCorpus pick_samples(const TextCorpus& text) {
  constexpr size_t kSamples = 3;
  std::vector<size_t> usable;
  for (size_t i = 0; i < text.size(); ++i) {
    if (!is_blank(text.source(i)) && !is_blank(text.target(i))) usable.push_back(i);
  }
  std::vector<size_t> picked(std::min(kSamples, usable.size()));
  for (size_t i = 0; i < picked.size(); ++i) {
    picked[i] = usable[(2 * i + 1) * usable.size() / (2 * picked.size())];
  }
  return text.select(picked);
}

void announce(const PreparedRun& run, const TrainSettings& settings, const Backend& backend,
              const Ranks& ranks, Listener& listener) {
  for (const std::string& warning : run.setting_warnings) listener.warn(warning);
  run.messages.send_to(listener);
  const std::optional<TextCorpus>& valid = run.data.valid;
  listener.note(fmt::format("Pairs:    {} for training, {}{} for validation",
                            describe_pairs(run.encoded.corpus),
                            valid ? std::to_string(valid->size()) : "none",
                            settings.data.hold_out > 0 ? " held out" : ""));
  for (const std::string& line : summarize(run.model)) listener.note(line);
  note_wide_window(run.model.settings, run.encoded.corpus.source, listener);
  listener.note(
      fmt::format("Machine:  {}{}", backend.description,
                  ranks.size() > 1 ? fmt::format(", on each of {} ranks", ranks.size()) : ""));
}

void show_faithfulness(const Session& session, const TextCorpus& valid, Listener& listener) {
  constexpr size_t kMostPairs = 1200;
  const ModelFile& model = session.model();
  if (!model.has_sentence_defaults() && !model.settings.stand_ins) return;
  const TextCorpus pairs = valid.sample(kMostPairs);
  const std::vector<std::string> outputs = outputs_for(session, pairs);
  References texts;
  for (size_t i = 0; i < pairs.size(); ++i)
    texts.push_back({std::string(pairs.input(i).text), std::string(pairs.target(i))});
  const auto lines = [&](std::string_view name) {
    return sum_statistics(sentence_statistics(*make_metric(name), outputs, texts));
  };
  const Statistics kept = lines("kept"), looped = lines("looped");
  constexpr std::string_view kSpans = "numbers, placeholders, tags or addresses";
  listener.note(kept[1] > 0
                    ? fmt::format("Kept:     {} in {} of the {} validation lines that have any",
                                  kSpans, kept[0], kept[1])
                    : fmt::format("Kept:     no validation line has {} to keep", kSpans));
  listener.note(fmt::format("Looped:   {} of {} validation lines", looped[0], looped[1]));
}

void show_samples(const Session& session, const std::string& path, const TextCorpus& samples,
                  Listener& listener) {
  const ModelFile& model = session.model();
  const std::vector<std::string> outputs = outputs_for(session, samples);
  for (size_t i = 0; i < samples.size(); ++i) {
    const std::string& output = outputs[i];
    listener.note("Source:   " + shortened(samples.source(i), kMostBytesShown));
    listener.note("  Output: " + shortened(output, kMostBytesShown));
    if (output != samples.target(i))
      listener.note("  Wanted: " + shortened(samples.target(i), kMostBytesShown));
  }
  if (path.empty()) return;
  if (model.settings.is_image_model()) {
    return listener.note(fmt::format("Next:\n  regard caption --model {} {}", as_shell_word(path),
                                     model.image_encoder ? "PICTURE..." : "FEATURES.npy..."));
  }
  if (model.answers_right_or_wrong() && !model.tags && !model.text.has_subwords())
    listener.note("To put running text through it, add --by-word to `translate`.");
  if (model.answers_right_or_wrong() && model.each_direction().front().memory.size() == 0) {
    listener.note(
        "To look known words up first, give `translate` your training file as --memory, or train "
        "with --remember.");
  }
  listener.note(fmt::format("Next, with {} on each line of FILE:",
                            model.tags ? "a source, a tab and its tags" : "a source"));
  std::string languages;
  if (!model.directions.empty()) {
    const auto [source, target] = model.directions.front().text.languages();
    languages = (model.text.source_language.empty() ? " --source-language " + source : "") +
                " --target-language " + target;
  }
  listener.note(
      fmt::format("  regard translate --model {}{} --input FILE", as_shell_word(path), languages));
}

}  // namespace regard
