#include "commands/translate/translate.h"

#include "base/fail.h"
#include "commands/common/job.h"
#include "commands/common/streaming.h"
#include "commands/common/symbol_warnings.h"
#include "commands/translate/source_reader.h"
#include "commands/translate/translate_settings.h"
#include "commands/translate/translation_formats.h"
#include "documents/document.h"
#include "engine/translator.h"
#include "report/svg_heat_map.h"
#include "settings/config_file.h"
#include "tables/table_writer.h"

namespace regard {
namespace {

// Turns each row and its translation into whole lines, in the chosen format.
class Renderer {
 public:
  Renderer(const TranslateSettings& settings, const SourceReader& reader) : settings_(settings) {
    if (settings.format == OutputFormat::table) {
      table_.emplace(*reader.table(), settings.search.n_best, settings.search.alignments);
    }
  }

  std::string operator()(const TableRow& row, Result translation) {
    const int64_t id = answered_;
    answered_ += row.is_answered() ? 1 : 0;
    const bool with_links = settings_.search.alignments;
    if (table_) {
      std::vector<std::string> texts;
      for (const Hypothesis& output : translation.hypotheses) {
        texts.push_back(output.text);
        if (with_links) texts.push_back(to_pharaoh(*output.alignment));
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

// What is done with each translation beside writing it: warnings, and the picture.
class Diagnostics {
 public:
  Diagnostics(const TranslateSettings& settings, const Translator& translator,
              std::vector<std::string> files, Listener& listener)
      : settings_(settings), translator_(translator), listener_(listener), symbols_(listener) {
    if (settings.attention_svg.empty()) return;
    files.push_back(settings.output);
    check_not_among("--attention-svg", settings.attention_svg, files);
    check_holds_no_model("--attention-svg", settings.attention_svg);
    picture_.emplace(settings.attention_svg);
  }

  // `place` gives "line 3".
  void see(const Translation& translation, bool was_cut, const std::string& file,
           const std::function<std::string()>& place) {
    ++seen_;
    if (was_cut || translation.input_was_cut) {
      listener_.warn(fmt::format("{}, {}: {}", file, place(), settings_.search.cut_warning()));
    }
    symbols_.check(translation.oov, [&] { return file + ", " + place(); });
    if (translation.output_reached_limit && at_limit_++ == 0) first_at_limit_ = place();
    if (picture_ && !translation.source_tokens.empty() && drawable_++ < kMostFigures) {
      figures_.emplace_back(translation, translator_);
    }
  }

  void finish() {
    symbols_.finish();
    if (at_limit_ > 0) {
      listener_.warn(fmt::format(
          "the output reached its length limit on {} of {} {}, first on {}; "
          "--max-output-length sets another",
          at_limit_, seen_, settings_.document ? "sentences" : "lines", first_at_limit_));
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
  const Translator& translator_;
  Listener& listener_;
  SymbolWarnings symbols_;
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
                    Translator& translator, Diagnostics& diagnostics, Results& results,
                    Listener& listener) {
  const auto open = [&] { return SourceReader(settings.input, table, settings.reads_table()); };
  SourceReader reader = open();
  StreamProgress progress(
      results, {&settings.input, 1}, [&] { return count_items(open()); }, listener);
  Renderer render(settings, reader);
  const auto read = [&] { return reader.next(); };
  const auto answer = [&](const std::vector<SourceRow>& rows) {
    std::vector<std::string> texts(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) texts[i] = rows[i].source;
    std::vector<Translation> translations = translator(texts);
    std::string answers;
    for (size_t i = 0; i < rows.size(); ++i) {
      const auto place = [&] { return reader.place(rows[i].number); };
      if (rows[i].was_cut && reader.table() != nullptr) {
        listener.warn(
            fmt::format("{}, {}: the row is longer than {} MiB, so it comes back blank; split it",
                        reader.name(), place(), LineReader::kMaxLineBytes >> 20));
      } else if (rows[i].is_answered()) {
        diagnostics.see(translations[i], rows[i].was_cut, reader.name(), place);
      }
      answers += render(rows[i], std::move(translations[i]));
    }
    results.write(answers);
  };
  answer_in_groups<SourceRow>(reader, read, answer, progress);
  reader.report(listener);
}

void translate_document(const TranslateSettings& settings, const TableOptions& table,
                        Translator& translator, Diagnostics& diagnostics, Results& results,
                        Listener& listener) {
  const auto open = [&] {
    return DocumentReader(settings.input, table.text, table.source_language);
  };
  DocumentReader reader = open();
  StreamProgress progress(
      results, {&settings.input, 1}, [&] { return count_items(open()); }, listener);
  const auto read = [&] { return reader.next(); };
  const auto answer = [&](const std::vector<Passage>& passages) {
    std::vector<std::string> sentences;
    for (const Passage& passage : passages) {
      sentences.insert(sentences.end(), passage.sentences.begin(), passage.sentences.end());
    }
    const std::vector<Translation> translations = translator(sentences);
    std::string answers;
    for (auto next = translations.begin(); const Passage& passage : passages) {
      std::vector<std::string> texts;
      for (; texts.size() < passage.sentences.size(); ++next) {
        diagnostics.see(*next, false, reader.name(),
                        [&] { return fmt::format("line {}", passage.line); });
        texts.push_back(next->hypotheses.front().text);
      }
      answers += passage.reassemble(texts) + '\n';
    }
    results.write(answers);
  };
  answer_in_groups<Passage>(reader, read, answer, progress);
}

}  // namespace

std::vector<OptionInfo> translate_options() { return describe_settings<TranslateSettings>(); }

void run_translate(const Options& options, Listener& listener) {
  const Options chosen = with_config(options);
  auto settings = read_settings<TranslateSettings>(chosen);
  require(!settings.models.empty(), "the model", "--model FILE");
  settings.reconcile(chosen);
  Backend backend = settings.machine.make_backend();
  std::vector<ModelFile> models;
  models.reserve(settings.models.size());
  std::vector<const ModelFile*> ensemble;
  ensemble.reserve(settings.models.size());
  for (const std::string& path : settings.models) {
    ensemble.push_back(&models.emplace_back(load_model(path, backend)));
  }
  // The first model's own search settings lie under the user's.
  settings = read_settings(
      chosen, TranslateSettings{.search = {read_settings<SearchDefaults>(models.front().search)}});
  settings.reconcile(chosen);

  const std::string& dictionary = settings.search.dictionary;
  const TableOptions table = table_options_for(models.front(), settings.reading.table);
  Translator translator(
      backend, ensemble, settings.for_translator(),
      dictionary.empty() ? Dictionary() : Dictionary::read(dictionary, table.text));
  if (chosen.contains("shortlist") && settings.search.model.shortlist &&
      !translator.uses_shortlist()) {
    listener.warn(
        "--shortlist has no effect on a GPU, if a model holds no list, or if an ensemble's "
        "members do not copy alike");
  }
  std::vector<std::string> inputs = settings.models;
  inputs.insert(inputs.end(), {settings.input, dictionary, config_path(options)});
  Diagnostics diagnostics(settings, translator, inputs, listener);
  Results results(settings.output, inputs, listener);
  if (settings.document) {
    if (models.front().tags)
      refuse("this model reads feature tags, which running text has none of; leave out --document");
    translate_document(settings, table, translator, diagnostics, results, listener);
  } else {
    translate_rows(settings, table, translator, diagnostics, results, listener);
  }
  results.commit();
  diagnostics.finish();
  report_profile(backend, listener);
}

}  // namespace regard
