#include "commands/translate/translate_settings.h"

#include "base/fail.h"

namespace regard {

void TranslateSettings::declare(SettingList& list) {
  list.group("Files");
  list.add("model", models, "FILE", "The model, or several for an ensemble");
  list.add("input", input, "FILE",
           "The text to translate, a sentence a line; a table, if a table flag is given");
  list.add("output", output, "FILE", "Where the translations go");
  list.add("format", format, {"text", "moses", "jsonl", "table"},
           "The best text alone, every output with its scores, or the input table with an output "
           "column; moses by default if --n-best is above 1");
  list.add("draw-attention", draw_attention, "Follow each translation with a heat map");
  list.add("attention-svg", attention_svg, "FILE", "Draw the heat maps into this picture");
  reading.declare(list);
  reading.declare_languages(list);
  search.declare(list);
  machine.declare(list);
}

void TranslateSettings::reconcile(const SettingList& list) {
  if (!list.is_given(format)) {
    if (search.n_best > 1) format = OutputFormat::moses;
    if (search.attention_weights) format = OutputFormat::jsonl;
  }
  if (search.n_best > 1 && format == OutputFormat::text) {
    refuse("--format text has room for one output a line; with --n-best use moses, jsonl or table");
  }
  if (search.attention_weights && format != OutputFormat::jsonl) {
    refuse("--attention-weights adds to --format jsonl; use that format, or --draw-attention");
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

bool TranslateSettings::reads_table() const {
  const TableOptions& table = reading.table;
  return format == OutputFormat::table || table.names_columns() || !table.sheet.empty() ||
         table.format != TableFormat::automatic || table.header != HeaderRow::automatic;
}

SearchSettings TranslateSettings::for_translator() const {
  SearchSettings needed = search;
  needed.attention_weights = search.attention_weights || draw_attention || !attention_svg.empty();
  return needed;
}

}  // namespace regard
