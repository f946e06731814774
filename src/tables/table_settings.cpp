#include "tables/table_settings.h"

namespace regard {

void TableSettings::declare(SettingList& list) {
  list.add("source-column", table.source_column, "COLUMN",
           "In a table: a number from 1, or a header name");
  list.add("target-column", table.target_column, "COLUMN", "The same for the target");
  list.add("features-column", table.features_column, "COLUMN",
           "The same for tags such as V;PST, which are read with the source; or none");
  list.add("header", table.header, {"auto", "yes", "no"}, "Whether a table has a row of names");
  list.add(
      "table-format", table.format,
      {"auto", "tsv", "csv", "csv-comma", "csv-semicolon", "csv-tab", "jsonl", "pipes", "tmx",
       "lines", "lexicon", "conllu"},
      "auto goes by the content; pipes is source ||| target, and lexicon a word and its phones");
  list.add("sheet", table.sheet, "SHEET", "In a workbook: a name, or a number from 1");
  list.add("encoding", table.text.encoding, "NAME",
           "The encoding of text files that have no byte-order mark");
  list.add("config", config, "FILE", "Read settings from a TOML file; flags beat it");
}

void TableSettings::declare_languages(SettingList& list) {
  list.add("source-language", table.source_language, "CODE",
           "Picks the source from TMX, a table whose header names languages, or a model that has "
           "several");
  list.add("target-language", table.target_language, "CODE", "The same for the target");
}

}  // namespace regard
