#include "commands/translate/translate_settings.h"

#include "base/fail.h"

namespace regard {

void TranslateSettings::declare(SettingList& list) {
  list.group("Files");
  list.add("model", models, "FILE", "The model, or several for an ensemble");
  list.add("input", input, "FILE",
           "The text to translate, a sentence a line; a table, if a table flag is given");
  list.add("output", output, "FILE", "Where the translations go");
  list.add("format", format, {"text", "moses", "jsonl", "table", "tmx", "entries"},
           "The best text alone, every output with its scores, the input table with an output "
           "column, a translation memory, or a lexicon or the input's own format with a row for "
           "each output; by default moses if --n-best is above 1, and tmx for such an --output");
  list.add("confidence", confidence, "Add each output's confidence to a table, entries or moses");
  list.add("draw-attention", draw_attention, "Follow each translation with a heat map");
  list.add("attention-svg", attention_svg, "FILE", "Draw the heat maps into this picture");
  reading.declare(list);
  list.add("prefix-column", reading.table.prefix_column, "COLUMN",
           "In a table: what each row's output must start with");
  reading.declare_languages(list);
  search.declare(list);
  machine.declare(list);
  list.mark_common(models, input, output, format, confidence, draw_attention,
                   reading.table.source_column, reading.table.source_language,
                   reading.table.target_language, search.model.beam_size, search.n_best,
                   search.document, search.by_word, search.glossary_paths, search.memory_paths,
                   search.replace_unknown, search.alignments, machine.threads);
}

void TranslateSettings::reconcile(const SettingList& list) {
  search.settle_document(input);
  const DocumentFormat written = document_format_of(output);
  if (!list.is_given(format)) {
    if (written == DocumentFormat::tmx && search.document_format != written)
      format = OutputFormat::tmx;
    if (search.n_best > 1) format = OutputFormat::moses;
    if (search.n_best == 1 && format_by_extension(input) == TableFormat::conllu)
      format = OutputFormat::entries;
    if (search.attention_weights) format = OutputFormat::jsonl;
  }
  if (search.n_best > 1 && format == OutputFormat::text) {
    refuse(
        "--format text has room for one output a line; with --n-best use moses, jsonl, table or "
        "entries");
  }
  if (format == OutputFormat::tmx && (search.n_best > 1 || search.alignments))
    refuse("TMX has room for one output a line, and no links; leave out --n-best and --alignments");
  if (search.attention_weights && format != OutputFormat::jsonl) {
    refuse("--attention-weights adds to --format jsonl; use that format, or --draw-attention");
  }
  if (confidence && (format == OutputFormat::text || format == OutputFormat::tmx)) {
    refuse("this format has no room for --confidence; add {}--format jsonl",
           search.document ? "" : "--format table or ");
  }
  if (format == OutputFormat::entries && search.alignments)
    refuse("entries have no room for links; use --format table, or leave out --alignments");
  if (draw_attention && format != OutputFormat::text) {
    refuse("--draw-attention would break lines that are meant for programs; use --format text");
  }
  const bool gives_document = format == OutputFormat::text;
  const bool gives_segments =
      format == OutputFormat::tmx ||
      (format == OutputFormat::jsonl && search.n_best == 1 && !search.attention_weights);
  if (search.document && (!(gives_document || gives_segments) || draw_attention ||
                          search.alignments || reads_table())) {
    refuse(
        "--document takes running text and gives one output; for tables, links, alternatives or "
        "attention, leave it out and give a sentence a line");
  }
  if (search.has_markup() && gives_document && written > DocumentFormat::text &&
      written != search.document_format)
    refuse(
        "--document writes the kind of file that it reads, which {} is not named for; give "
        "--output the input's ending",
        output);
  if (attention_svg == "-")
    refuse("--attention-svg takes a file; for standard output, name /dev/stdout");
  for (const Unit* unit : {&search.units.source, &search.units.target}) {
    if (list.is_given(*unit) && !search.alignments)
      refuse("--{} is for --alignments; add that", list[*unit].info.name);
  }
}

}  // namespace regard
