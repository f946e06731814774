#pragma once

#include <string>
#include <vector>

#include "engine/machine.h"
#include "engine/search_settings.h"
#include "tables/layout.h"
#include "tables/table_settings.h"

namespace regard {

enum class OutputFormat { text, moses, jsonl, table, tmx, entries };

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

  void declare(SettingList& list);
  // Fits the rest to what the user has given. Refuses choices that contradict each other.
  void reconcile(const SettingList& list);

  bool reads_table() const {
    const TableOptions& table = reading.table;
    return format == OutputFormat::table || format == OutputFormat::entries ||
           format_by_extension(input) == TableFormat::conllu || table.names_columns() ||
           !table.prefix_column.empty() || !table.sheet.empty() ||
           table.format != TableFormat::automatic || table.header != HeaderRow::automatic;
  }

  // As the translator needs them, since figures need the attention too.
  SearchSettings for_translator() const {
    SearchSettings needed = search;
    needed.attention_weights = search.attention_weights || draw_attention || !attention_svg.empty();
    return needed;
  }
};

}  // namespace regard
