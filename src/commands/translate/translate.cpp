#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include "base/fail.h"
#include "commands/commands.h"
#include "commands/common/config_file.h"
#include "commands/common/streaming.h"
#include "commands/translate/diagnostics.h"
#include "commands/translate/documents.h"
#include "commands/translate/source_reader.h"
#include "data/pair_source.h"
#include "engine/attention_figure.h"
#include "engine/session.h"
#include "engine/term_files.h"
#include "formats/tmx_writer.h"
#include "report/heat_maps.h"
#include "tables/entry_writer.h"
#include "tables/word_files.h"

namespace regard {
namespace {

// `id` counts input lines from 0.
std::string as_moses(int64_t id, const Result& translation, bool with_confidence) {
  std::string lines;
  for (const Hypothesis& output : translation.hypotheses) {
    lines += fmt::format(
        "{} ||| {} ||| F0= {:.6f}{} ||| {:.6f}{}\n", id, output.text, output.log_probability,
        with_confidence ? fmt::format(" Confidence0= {:.6f}", output.confidence) : "", output.score,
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
  Renderer(const TranslateSettings& settings, const SourceReader& reader, const TmxWriter* memory)
      : settings_(settings), reader_(reader), memory_(memory) {
    if (settings.format == OutputFormat::table || settings.format == OutputFormat::entries)
      entries_.emplace(*reader.table(), settings.confidence);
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
    if (entries_ && wants_entries()) {
      std::vector<EntryWriter::Answer> answers;
      answers.reserve(translation.hypotheses.size());
      for (Hypothesis& found : translation.hypotheses)
        answers.push_back({std::move(found.text), found.confidence});
      return entries_->write(row, answers);
    }
    if (table_) {
      std::vector<std::string> texts;
      for (const Hypothesis& found : translation.hypotheses) {
        texts.push_back(found.text);
        if (with_links) texts.push_back(to_pharaoh(*found.alignment));
      }
      if (settings_.confidence && row.kind == RowKind::data) {
        texts.resize(static_cast<size_t>(settings_.search.n_best) * (with_links ? 2 : 1));
        const Hypothesis& best = translation.hypotheses.front();
        texts.push_back(fmt::format("{:.2f}", best.confidence));
        if (best.origin == OutputOrigin::memory)
          translation.checks.insert(translation.checks.begin(), "memory");
        texts.push_back(fmt::format("{}", fmt::join(translation.checks, " ")));
        for (size_t rank = 1; rank < translation.hypotheses.size(); ++rank)
          texts.push_back(fmt::format("{:.2f}", translation.hypotheses[rank].confidence));
      }
      return table_->write(row, texts);
    }
    if (!row.is_answered()) return "";
    if (memory_ != nullptr)
      return memory_->unit(row.source, translation.hypotheses.front().text, false);
    if (settings_.format == OutputFormat::moses)
      return as_moses(id, translation, settings_.confidence);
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
  // A lexicon or a treebank has no room for a column, unless it is to become a spreadsheet's table.
  bool wants_entries() const {
    const TableFormat named = format_by_extension(settings_.output);
    return !table_ ||
           (reader_.table()->layout().dialect.has_words() && !settings_.search.alignments &&
            named != TableFormat::csv && named != TableFormat::tsv);
  }

  const TranslateSettings& settings_;
  const SourceReader& reader_;
  const TmxWriter* memory_;
  std::optional<EntryWriter> entries_;
  std::optional<TableWriter> table_;
  int64_t answered_ = 0;
};

// A model of words is often given a file like the one that it learnt from, answers and all.
bool is_word_file(const TranslateJob& job) {
  const ModelFile& model = job.session.model();
  const std::string& path = job.settings.input;
  if (!model.answers_right_or_wrong() || job.settings.search.by_word) return false;
  if (model.tags && holds_inflections(path, job.table.text)) return true;
  // Tags also follow a tab, and may look like phones.
  const WordFile kind = kind_of_word_file(path, job.table.text);
  return kind != WordFile::none && (kind != WordFile::tabbed_lexicon || !model.tags);
}

void translate_rows(const TranslateJob& job) {
  const TranslateSettings& settings = job.settings;
  const Session& session = job.session;
  Listener& listener = job.listener;
  const bool is_table = settings.reads_table() || is_word_file(job);
  const auto open = [&] { return SourceReader(settings.input, job.table, is_table); };
  SourceReader reader = open();
  Renderer render(settings, reader, job.memory);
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
        job.diagnostics.add(translations[i], rows[i].was_cut, reader.name(), place);
      }
      answers += render(rows[i], std::move(translations[i].value));
    }
    job.output.write(answers);
  };
  answer_in_groups(reader, {&settings.input, 1}, open, answer, job.output, listener);
  reader.report(listener);
}

void run_translate(const Options& options, Listener& listener) {
  auto parsed = parse_settings<TranslateSettings>(options);
  const TranslateSettings& settings = *parsed;
  require(!settings.models.empty(), "the model", "--model FILE");
  parsed->reconcile(parsed);
  const Session session =
      Session::load(settings.models, settings.machine).between(settings.reading.languages());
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

  std::vector<std::string> inputs = settings.search.files();
  inputs.insert(inputs.end(), settings.models.begin(), settings.models.end());
  inputs.insert(inputs.end(), {settings.input, settings.reading.config});
  Diagnostics diagnostics(settings, inputs, listener);
  Output output(settings.output, inputs, listener);
  std::optional<TmxWriter> memory;
  if (settings.format == OutputFormat::tmx)
    output.write(memory.emplace(table.source_language, table.target_language).beginning());
  (settings.search.document ? translate_document : translate_rows)(
      {settings, table, session, diagnostics, output, listener, memory ? &*memory : nullptr});
  if (memory) output.write(TmxWriter::ending());
  output.commit();
  diagnostics.finish();
  session.report_profile(listener);
}

}  // namespace

const Command kTranslateCommand{
    "translate", "Translate lines or a document with a model or an ensemble",
    "regard translate --model en-de.regard --input test.en --output output.de",
    describe_settings<TranslateSettings>, run_translate};

}  // namespace regard
