#include "api/translate.h"

#include "api/job.h"
#include "api/source_reader.h"
#include "api/symbol_warnings.h"
#include "api/translation_formats.h"
#include "base/config_file.h"
#include "base/fail.h"
#include "search/translator.h"
#include "tables/table_writer.h"

namespace regard {
namespace {

enum class OutputFormat { text, moses, jsonl, table };

struct TranslateSettings {
  std::vector<std::string> models;
  std::string input = "-";
  std::string output = "-";
  OutputFormat format = OutputFormat::text;
  bool draw_attention = false;
  TableSettings reading;
  SearchSettings search;
  MachineSettings machine;

  void declare(SettingList& list) {
    list.group("Files");
    list.add("model", models, "FILE", "The model, or several for an ensemble");
    list.add("input", input, "FILE",
             "The text to translate, a sentence a line; a table, if a table flag is given");
    list.add("output", output, "FILE", "Where the translations go");
    list.add("format", format, {"text", "moses", "jsonl", "table"},
             "The best text alone, every output with its scores, or the input table with an output "
             "column; moses by default if --n-best is above 1");
    list.add("draw-attention", draw_attention, "Follow each translation with a heat map");
    reading.declare(list);
    reading.declare_languages(list);
    search.declare(list);
    machine.declare(list);
  }

  void reconcile(const Options& chosen) {
    if (!chosen.contains("format")) {
      if (search.n_best > 1) format = OutputFormat::moses;
      if (search.attention_weights) format = OutputFormat::jsonl;
    }
    if (search.n_best > 1 && format == OutputFormat::text) {
      refuse(
          "--format text has room for one output a line; with --n-best use moses, jsonl or table");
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

  bool reads_table() const {
    const TableOptions& table = reading.table;
    return format == OutputFormat::table || table.names_columns() ||
           table.format != TableFormat::automatic || table.header != HeaderRow::automatic;
  }
};

// Turns each row and its translation into whole lines, in the chosen format.
class Renderer {
 public:
  Renderer(const TranslateSettings& settings, const SourceReader& reader, bool windowed)
      : settings_(settings), windowed_(windowed) {
    if (settings.format == OutputFormat::table) {
      table_.emplace(*reader.table(), settings.search.n_best);
    }
  }

  std::string operator()(const TableRow& row, const Translation& translation) {
    const int64_t id = answered_;
    answered_ += row.is_answered() ? 1 : 0;
    if (table_) {
      std::vector<std::string> texts;
      texts.reserve(translation.outputs.size());
      for (const Output& output : translation.outputs) texts.push_back(output.text);
      return table_->write(row, texts);
    }
    if (!row.is_answered()) return "";
    if (settings_.format == OutputFormat::moses) return as_moses(id, translation);
    if (settings_.format == OutputFormat::jsonl) {
      const AttentionForm form = windowed_ ? AttentionForm::windowed : AttentionForm::whole;
      return as_jsonl(row.source, translation,
                      settings_.search.attention_weights ? form : AttentionForm::none);
    }
    const std::string text = translation.outputs.front().text + '\n';
    return settings_.draw_attention ? text + as_heat_map(translation) : text;
  }

  int64_t answered() const { return answered_; }

 private:
  const TranslateSettings& settings_;
  bool windowed_;
  std::optional<TableWriter> table_;
  int64_t answered_ = 0;
};

void warn_if_cut(const SourceRow& row, const Translation& translation, const SourceReader& reader,
                 const TranslateSettings& settings, Listener& listener) {
  if (row.was_cut && reader.table() != nullptr) {
    listener.warn(
        fmt::format("{}, {}: the row is longer than {} MiB, so it comes back blank; split it",
                    reader.name(), reader.place(row.number), LineReader::kMaxLineBytes >> 20));
  } else if (row.was_cut || translation.input_was_cut) {
    listener.warn(fmt::format(
        "{}, {}: too long, so only its start was translated; split it, or raise "
        "--max-input-length from {}",
        reader.name(), reader.place(row.number), settings.search.model.max_input_length));
  }
}

void translate_rows(SourceReader& reader, Translator& translator, const TranslateSettings& settings,
                    Results& results, Listener& listener) {
  Renderer render(settings, reader, translator.has_windows());
  SymbolWarnings symbols(listener);
  int64_t at_limit = 0;
  int64_t first_at_limit = 0;
  const auto read = [&] { return reader.next(); };
  answer_in_groups<SourceRow>(reader, read, [&](const std::vector<SourceRow>& rows) {
    std::vector<std::string> texts(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) texts[i] = rows[i].source;
    const std::vector<Translation> translations = translator(texts);
    std::string answers;
    for (size_t i = 0; i < rows.size(); ++i) {
      warn_if_cut(rows[i], translations[i], reader, settings, listener);
      symbols.check(translations[i].novelty,
                    [&] { return reader.name() + ", " + reader.place(rows[i].number); });
      if (translations[i].output_reached_limit && at_limit++ == 0) first_at_limit = rows[i].number;
      answers += render(rows[i], translations[i]);
    }
    results.write(answers);
  });
  symbols.finish();
  if (at_limit > 0) {
    listener.warn(
        fmt::format("the output reached its length limit on {} of {} lines, first on {}; "
                    "--max-output-length sets another",
                    at_limit, render.answered(), reader.place(first_at_limit)));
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
  const TableOptions table = settings.reading.for_model(models.front());
  Translator translator(
      backend, ensemble, settings.search,
      dictionary.empty() ? Dictionary() : Dictionary::read(dictionary, table.text));
  if (chosen.contains("shortlist") && settings.search.model.shortlist &&
      !translator.uses_shortlist()) {
    listener.warn(
        "--shortlist has no effect on a GPU, if a model holds no list, or if an ensemble's "
        "members do not copy alike");
  }
  SourceReader reader(settings.input, table, settings.reads_table());
  std::vector<std::string> inputs = settings.models;
  inputs.insert(inputs.end(), {settings.input, dictionary, config_path(options)});
  Results results(settings.output, inputs, listener);
  translate_rows(reader, translator, settings, results, listener);
  results.commit();
  reader.report(listener);
  report_profile(backend, listener);
}

}  // namespace regard
