#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include "base/fail.h"
#include "commands/commands.h"
#include "commands/common/config_file.h"
#include "commands/common/streaming.h"
#include "commands/translate/source_reader.h"
#include "data/pair_source.h"
#include "documents/running_text.h"
#include "engine/attention_figure.h"
#include "engine/session.h"
#include "engine/term_files.h"
#include "report/heat_maps.h"
#include "tables/table_settings.h"
#include "tables/table_writer.h"

namespace regard {
namespace {

enum class OutputFormat { text, moses, jsonl, table };

// Everything that `translate` is told.
struct TranslateSettings {
  std::vector<std::string> models;
  std::string input = "-";
  std::string output = "-";
  OutputFormat format = OutputFormat::text;
  bool confidence = false;
  bool draw_attention = false;
  std::string attention_svg;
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
    list.add("confidence", confidence,
             "Add columns for each row's confidence and checks to a table");
    list.add("draw-attention", draw_attention, "Follow each translation with a heat map");
    list.add("attention-svg", attention_svg, "FILE", "Draw the heat maps into this picture");
    reading.declare(list);
    list.add("prefix-column", reading.table.prefix_column, "COLUMN",
             "In a table: what each row's output must start with");
    reading.declare_languages(list);
    search.declare(list);
    machine.declare(list);
  }

  // Fits the rest to what the user has given. Refuses choices that contradict each other.
  void reconcile(const SettingList& list) {
    if (!list.is_given(format)) {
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
    if (confidence && format != OutputFormat::table && format != OutputFormat::jsonl) {
      refuse(
          "only a table and jsonl have room for --confidence; add --format table or --format "
          "jsonl");
    }
    if (draw_attention && format != OutputFormat::text) {
      refuse("--draw-attention would break lines that are meant for programs; use --format text");
    }
    if (search.document &&
        (format != OutputFormat::text || draw_attention || search.alignments || reads_table())) {
      refuse(
          "--document takes running text and gives running text; for tables, links, scores or "
          "--draw-attention, leave it out and give a sentence a line");
    }
    if (attention_svg == "-")
      refuse("--attention-svg takes a file; for standard output, name /dev/stdout");
    for (const Unit* unit : {&search.units.source, &search.units.target}) {
      if (list.is_given(*unit) && !search.alignments)
        refuse("--{} is for --alignments; add that", list[*unit].info.name);
    }
  }

  bool reads_table() const {
    const TableOptions& table = reading.table;
    return format == OutputFormat::table || table.names_columns() || !table.prefix_column.empty() ||
           !table.sheet.empty() || table.format != TableFormat::automatic ||
           table.header != HeaderRow::automatic;
  }

  // As the translator needs them, since figures need the attention too.
  SearchSettings for_translator() const {
    SearchSettings needed = search;
    needed.attention_weights = search.attention_weights || draw_attention || !attention_svg.empty();
    return needed;
  }
};

// `id` counts input lines from 0.
std::string as_moses(int64_t id, const Result& translation) {
  std::string lines;
  for (const Hypothesis& output : translation.hypotheses) {
    lines += fmt::format("{} ||| {} ||| F0= {:.6f} ||| {:.6f}{}\n", id, output.text,
                         output.log_probability, output.score,
                         output.alignment ? " ||| " + to_pharaoh(*output.alignment) : "");
  }
  return lines;
}

std::string as_heat_map(const Result& given) {
  const Result translation =
      given.figure && given.figure->joins_blanks ? without_blank_tokens(given) : given;
  constexpr size_t kWidest = 500;  // tokens
  const Hypothesis& best = translation.hypotheses.front();
  if (best.tokens.empty() || best.attention.empty()) return "";
  if (translation.source_tokens.size() > kWidest) {
    return "(too wide for a terminal; draw it with --attention-svg FILE)\n\n";
  }
  std::vector<std::vector<float>> rows(best.tokens.size());
  for (size_t t = 0; t < rows.size(); ++t) {
    rows[t].resize(translation.source_tokens.size());
    std::ranges::copy(best.attention[t].weights, rows[t].begin() + best.attention[t].start);
  }
  return draw_attention(translation.source_tokens, best.tokens, rows) + '\n';
}

// Turns each row and its translation into whole lines, in the chosen format.
class Renderer {
 public:
  Renderer(const TranslateSettings& settings, const SourceReader& reader) : settings_(settings) {
    if (settings.format == OutputFormat::table) {
      table_.emplace(*reader.table(), settings.search.n_best, settings.search.alignments,
                     settings.output, settings.confidence);
    }
  }

  std::string operator()(const TableRow& row, Result translation) {
    translation.source = row.source;
    const int64_t id = answered_;
    answered_ += row.is_answered() ? 1 : 0;
    const bool with_links = settings_.search.alignments;
    if (table_) {
      std::vector<std::string> texts;
      for (const Hypothesis& found : translation.hypotheses) {
        texts.push_back(found.text);
        if (with_links) texts.push_back(to_pharaoh(*found.alignment));
      }
      if (settings_.confidence && row.is_answered()) {
        texts.resize(static_cast<size_t>(settings_.search.n_best) * (with_links ? 2 : 1));
        const Hypothesis& best = translation.hypotheses.front();
        texts.push_back(fmt::format("{:.2f}", best.confidence));
        texts.push_back(best.origin == OutputOrigin::memory
                            ? "memory"
                            : fmt::format("{}", fmt::join(translation.checks, " ")));
      }
      return table_->write(row, texts);
    }
    if (!row.is_answered()) return "";
    if (settings_.format == OutputFormat::moses) return as_moses(id, translation);
    if (settings_.format == OutputFormat::jsonl) {
      // A figure may have needed the attention, where the user did not.
      if (!settings_.search.attention_weights) translation.attention_extent = AttentionExtent::none;
      return to_json(translation) + '\n';
    }
    const Hypothesis& best = translation.hypotheses.front();
    const bool is_blank = best.tokens.empty();
    const std::string text =
        best.text + (with_links && !is_blank ? " ||| " + to_pharaoh(*best.alignment) : "") + '\n';
    return settings_.draw_attention ? text + as_heat_map(translation) : text;
  }

 private:
  const TranslateSettings& settings_;
  std::optional<TableWriter> table_;
  int64_t answered_ = 0;
};

// The warnings of a run of `translate`, and its picture of the attention.
class Diagnostics {
 public:
  Diagnostics(const TranslateSettings& settings, std::vector<std::string> files, Listener& listener)
      : settings_(settings), listener_(listener), warnings_(listener) {
    if (settings.attention_svg.empty()) return;
    files.push_back(settings.output);
    check_not_among("--attention-svg", settings.attention_svg, files);
    check_holds_no_model("--attention-svg", settings.attention_svg);
    picture_.emplace(settings.attention_svg);
  }

  // `place` gives "line 3".
  void add(const Translation& translation, bool was_cut, const std::string& file,
           const std::function<std::string()>& place) {
    ++seen_;
    if (was_cut && !translation.has(WarningCode::input_cut)) {
      warnings_.add({WarningCode::input_cut, settings_.search.model.max_input_length},
                    file + ", " + place());
    }
    for (const Warning& warning : translation.warnings) {
      if (warning.code != WarningCode::output_at_limit) {
        warnings_.add(warning, file + ", " + place());
      } else if (at_limit_++ == 0) {
        first_at_limit_ = place();
      }
    }
    // A line with a warning of its own needs no second.
    const std::vector<std::string>& checks = translation.value.checks;
    if (translation.warnings.empty() && !checks.empty() && doubtful_++ == 0)
      first_doubt_ = fmt::format("{} ({})", place(), fmt::join(checks, ", "));
    if (picture_ && !translation.value.source_tokens.empty() && drawable_++ < kMostFigures) {
      figures_.push_back(*translation.value.figure);
    }
  }

  void finish() {
    warnings_.finish();
    if (at_limit_ > 0) {
      listener_.warn(fmt::format(
          "the output reached its length limit on {} of {} {}, first on {}; "
          "--max-output-length sets another",
          at_limit_, seen_, settings_.search.document ? "sentences" : "lines", first_at_limit_));
    }
    const bool shows_checks = settings_.format == OutputFormat::jsonl || settings_.confidence;
    if (doubtful_ > 0 && !shows_checks) {
      listener_.warn(fmt::format(
          "the output may not say what the source says on {} of {} {}, first on {}; --format jsonl "
          "has the checks of each",
          doubtful_, seen_, settings_.search.document ? "sentences" : "lines", first_doubt_));
    }
    if (!picture_) return;
    picture_->write(draw_svg(figures_));
    picture_->commit();
    if (drawable_ <= kMostFigures) return;
    listener_.warn(fmt::format("{} shows the first {} of {} sentences; `regard report` shows all",
                               settings_.attention_svg, kMostFigures, drawable_));
  }

 private:
  static constexpr int kMostFigures = 50;

  const TranslateSettings& settings_;

  Listener& listener_;
  LineWarnings warnings_;
  int64_t seen_ = 0, at_limit_ = 0, doubtful_ = 0, drawable_ = 0;
  std::string first_at_limit_, first_doubt_;
  std::optional<OutputFile> picture_;
  std::vector<AttentionFigure> figures_;
};

void translate_rows(const TranslateSettings& settings, const TableOptions& table,
                    const Session& session, Diagnostics& diagnostics, Output& output,
                    Listener& listener) {
  const auto open = [&] { return SourceReader(settings.input, table, settings.reads_table()); };
  SourceReader reader = open();
  Renderer render(settings, reader);
  const auto answer = [&](const std::vector<SourceRow>& rows) {
    std::vector<Input> inputs(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) {
      inputs[i] = Input::of_line(rows[i].source, session.model().tags != nullptr);
      inputs[i].prefix = rows[i].prefix;
    }
    std::vector<Translation> translations = session.translate(inputs, settings.for_translator());
    std::string answers;
    for (size_t i = 0; i < rows.size(); ++i) {
      const auto place = [&] { return reader.place(rows[i].number); };
      if (rows[i].was_cut && reader.table() != nullptr) {
        listener.warn(
            fmt::format("{}, {}: the row is longer than {} MiB, so it comes back blank; split it",
                        reader.name(), place(), LineReader::kMaxLineBytes >> 20));
      } else if (rows[i].is_answered()) {
        diagnostics.add(translations[i], rows[i].was_cut, reader.name(), place);
      }
      answers += render(rows[i], std::move(translations[i].value));
    }
    output.write(answers);
  };
  answer_in_groups(reader, {&settings.input, 1}, open, answer, output, listener);
  reader.report(listener);
}

void translate_document(const TranslateSettings& settings, const TableOptions& table,
                        const Session& session, Diagnostics& diagnostics, Output& output,
                        Listener& listener) {
  const auto open = [&] {
    return PassageReader(settings.input, table.text, table.source_language);
  };
  PassageReader reader = open();
  const auto answer = [&](const std::vector<PassageReader::Passage>& passages) {
    std::vector<Document> documents(passages.size());
    std::ranges::transform(passages, documents.begin(), &PassageReader::Passage::document);
    std::string answers;
    for (size_t p = 0; const TranslatedDocument& translated :
                       session.translate(documents, settings.for_translator())) {
      const int64_t line = passages[p++].line;
      for (const Translation& sentence : translated.segments) {
        diagnostics.add(sentence, false, reader.name(),
                        [&] { return fmt::format("line {}", line); });
      }
      answers += translated.text;
    }
    output.write(answers);
  };
  answer_in_groups(reader, {&settings.input, 1}, open, answer, output, listener);
}

void run_translate(const Options& options, Listener& listener) {
  auto parsed = parse_settings<TranslateSettings>(options);
  const TranslateSettings& settings = *parsed;
  require(!settings.models.empty(), "the model", "--model FILE");
  parsed->reconcile(parsed);
  const Session session = Session::load(settings.models, settings.machine);
  session.expect_text();
  parsed.inherit(settings.search.model, session.model().search);
  const TableOptions table = table_options_for(session.model(), settings.reading.table);
  parsed->search.read_files(table.text);
  TermFiles()
      .read_into(parsed->search, {table.text.encoding, table.source_language, table.target_language,
                                  session.model().tags != nullptr})
      .send_to(listener);
  const bool& shortlist = settings.search.model.shortlist;
  if (!session.uses_shortlist(settings.for_translator()) && shortlist &&
      parsed.is_given(shortlist)) {
    listener.warn(
        "--shortlist has no effect on a GPU, if a model holds no list, or if an ensemble's members "
        "do not copy alike");
  }

  std::vector<std::string> inputs = settings.models;
  inputs.insert(inputs.end(),
                {settings.input, settings.search.dictionary_path, settings.reading.config});
  for (const auto* paths : {&settings.search.glossary_paths, &settings.search.memory_paths})
    inputs.insert(inputs.end(), paths->begin(), paths->end());
  Diagnostics diagnostics(settings, inputs, listener);
  Output output(settings.output, inputs, listener);
  (settings.search.document ? translate_document : translate_rows)(settings, table, session,
                                                                   diagnostics, output, listener);
  output.commit();
  diagnostics.finish();
  session.report_profile(listener);
}

}  // namespace

const Command kTranslateCommand{
    "translate", "Translate lines with a model or an ensemble",
    "regard translate --model en-de.regard --input test.en --output output.de",
    describe_settings<TranslateSettings>, run_translate};

}  // namespace regard
