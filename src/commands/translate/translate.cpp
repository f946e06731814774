#include <fmt/format.h>
#include <algorithm>
#include "base/fail.h"
#include "commands/commands.h"
#include "commands/common/config_file.h"
#include "commands/common/line_warnings.h"
#include "commands/common/streaming.h"
#include "commands/translate/source_reader.h"
#include "commands/translate/translate_settings.h"
#include "data/pair_source.h"
#include "documents/running_text.h"
#include "engine/session.h"
#include "report/heat_maps.h"
#include "tables/table_writer.h"

namespace regard {
namespace {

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

std::string as_heat_map(const Result& translation) {
  constexpr size_t kWidest = 500;  // tokens
  const Hypothesis& best = translation.hypotheses.front();
  if (best.tokens.empty()) return "";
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
      table_.emplace(*reader.table(), settings.search.n_best, settings.search.alignments);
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
  int64_t seen_ = 0, at_limit_ = 0, drawable_ = 0;
  std::string first_at_limit_;
  std::optional<OutputFile> picture_;
  std::vector<AttentionFigure> figures_;
};

template <class Reader>
int64_t count_items(Reader reader) {
  int64_t items = 0;
  while (reader.next()) ++items;
  return items;
}

void translate_rows(const TranslateSettings& settings, const TableOptions& table,
                    const Session& session, Diagnostics& diagnostics, Output& output,
                    Listener& listener) {
  const auto open = [&] { return SourceReader(settings.input, table, settings.reads_table()); };
  SourceReader reader = open();
  StreamProgress progress(
      output, {&settings.input, 1}, [&] { return count_items(open()); }, listener);
  Renderer render(settings, reader);
  const auto read = [&] { return reader.next(); };
  const auto answer = [&](const std::vector<SourceRow>& rows) {
    std::vector<Input> inputs(rows.size());
    for (size_t i = 0; i < rows.size(); ++i)
      inputs[i] = Input::of_line(rows[i].source, session.model().tags != nullptr);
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
  answer_in_groups<SourceRow>(reader, read, answer, progress);
  reader.report(listener);
}

void translate_document(const TranslateSettings& settings, const TableOptions& table,
                        const Session& session, Diagnostics& diagnostics, Output& output,
                        Listener& listener) {
  const auto open = [&] {
    return PassageReader(settings.input, table.text, table.source_language);
  };
  PassageReader reader = open();
  StreamProgress progress(
      output, {&settings.input, 1}, [&] { return count_items(open()); }, listener);
  const auto read = [&] { return reader.next(); };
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
  answer_in_groups<PassageReader::Passage>(reader, read, answer, progress);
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
