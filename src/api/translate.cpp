#include "api/translate.h"

#include "api/job.h"
#include "api/translation_formats.h"
#include "base/config_file.h"
#include "base/fail.h"
#include "search/translator.h"

namespace regard {
namespace {

enum class OutputFormat { text, moses, jsonl };

struct TranslateSettings {
  std::vector<std::string> models;
  std::string input = "-";
  std::string output = "-";
  OutputFormat format = OutputFormat::text;
  bool draw_attention = false;
  ReadingSettings reading;
  SearchSettings search;
  MachineSettings machine;

  void declare(SettingList& list) {
    list.group("Files");
    list.add("model", models, "FILE", "The model, or several for an ensemble");
    list.add("input", input, "FILE", "The text to translate, a sentence a line");
    list.add("output", output, "FILE", "Where the translations go");
    list.add("format", format, {"text", "moses", "jsonl"},
             "The best text alone, or every output with its scores; moses by default if --n-best "
             "is above 1");
    list.add("draw-attention", draw_attention, "Follow each translation with a heat map");
    reading.declare(list);
    search.declare(list);
    machine.declare(list);
  }

  void reconcile(const Options& chosen) {
    if (!chosen.contains("format")) {
      if (search.n_best > 1) format = OutputFormat::moses;
      if (search.attention_weights) format = OutputFormat::jsonl;
    }
    if (search.n_best > 1 && format == OutputFormat::text) {
      refuse("--format text has room for one output a line; with --n-best use moses or jsonl");
    }
    if (search.attention_weights && format != OutputFormat::jsonl) {
      refuse("--attention-weights adds to --format jsonl; use that format, or --draw-attention");
    }
    if (draw_attention && format != OutputFormat::text) {
      refuse("--draw-attention would break lines that are meant for programs; use --format text");
    }
    search.attention_weights = search.attention_weights || draw_attention;
    search.replace_unknown = search.replace_unknown || !search.dictionary.empty();
  }
};

struct Line {
  std::string text;
  int64_t number = 0;
  bool was_cut = false;

  size_t bytes() const { return text.size(); }
};

std::string render(const Line& line, const Translation& translation,
                   const TranslateSettings& settings, bool windowed) {
  if (settings.format == OutputFormat::moses) return as_moses(line.number - 1, translation);
  if (settings.format == OutputFormat::jsonl) {
    const AttentionForm form = windowed ? AttentionForm::windowed : AttentionForm::whole;
    return as_jsonl(line.text, translation,
                    settings.search.attention_weights ? form : AttentionForm::none);
  }
  const std::string text = translation.outputs.front().text + '\n';
  return settings.draw_attention ? text + as_heat_map(translation) : text;
}

void translate_lines(LineReader& reader, Translator& translator, const TranslateSettings& settings,
                     Results& results, Listener& listener) {
  int64_t at_limit = 0;
  int64_t first_at_limit = 0;
  const auto read = [&]() -> std::optional<Line> {
    std::string text;
    if (!reader.next(text)) return std::nullopt;
    return Line{std::move(text), reader.line_number(), reader.last_was_cut()};
  };
  answer_in_groups<Line>(reader, read, [&](const std::vector<Line>& lines) {
    std::vector<std::string> texts(lines.size());
    for (size_t i = 0; i < lines.size(); ++i) texts[i] = lines[i].text;
    const std::vector<Translation> translations = translator(texts);
    std::string answers;
    for (size_t i = 0; i < lines.size(); ++i) {
      if (lines[i].was_cut || translations[i].input_was_cut) {
        listener.warn(fmt::format(
            "{}, line {}: too long, so only its start was translated; split it, or raise "
            "--max-input-length from {}",
            reader.name(), lines[i].number, settings.search.model.max_input_length));
      }
      if (translations[i].output_reached_limit && at_limit++ == 0) first_at_limit = lines[i].number;
      answers += render(lines[i], translations[i], settings, translator.has_windows());
    }
    results.write(answers);
  });
  if (at_limit > 0) {
    listener.warn(
        fmt::format("the output reached its length limit on {} of {} lines, first on line {}; "
                    "--max-output-length sets another",
                    at_limit, reader.line_number(), first_at_limit));
  }
}

}  // namespace

std::vector<OptionInfo> translate_options() { return describe_settings<TranslateSettings>(); }

void run_translate(const Options& options, Listener& listener) {
  const Options chosen = with_config(options);
  auto settings = read_settings<TranslateSettings>(chosen);
  require(!settings.models.empty(), "the model", "--model FILE");
  settings.reconcile(chosen);
  Backend backend = settings.machine.make_backend();
  std::vector<Model> models;
  models.reserve(settings.models.size());
  std::vector<const Model*> ensemble;
  ensemble.reserve(settings.models.size());
  for (const std::string& path : settings.models) {
    ensemble.push_back(&models.emplace_back(load_model(path, backend)));
  }
  // The first model's own search settings lie under the user's.
  settings = read_settings(
      chosen, TranslateSettings{.search = {read_settings<ModelSearch>(models.front().search)}});
  settings.reconcile(chosen);

  const std::string& dictionary = settings.search.dictionary;
  Translator translator(
      backend, ensemble, settings.search,
      dictionary.empty() ? Dictionary() : Dictionary::read(dictionary, settings.reading.text));
  LineReader reader(settings.input, settings.reading.text);
  std::vector<std::string> inputs = settings.models;
  inputs.insert(inputs.end(), {settings.input, dictionary, config_path(options)});
  Results results(settings.output, inputs, listener);
  translate_lines(reader, translator, settings, results, listener);
  results.commit();
}

}  // namespace regard
