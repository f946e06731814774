#include <chrono>
#include <deque>
#include <filesystem>

#include "autoconfig/token_choice.h"
#include "base/fail.h"
#include "base/text_parts.h"
#include "base/wording.h"
#include "commands/commands.h"
#include "commands/common/config_file.h"
#include "commands/common/outputs.h"
#include "data/cleaning/cleaning.h"
#include "documents/document.h"
#include "engine/machine.h"
#include "io/file_kinds.h"
#include "os/files.h"
#include "tables/rows/json_rows.h"
#include "tables/table_settings.h"
#include "tables/table_writer.h"

namespace regard {
namespace {

struct CleanSettings {
  std::vector<std::string> input, output;
  std::string rejected;
  TableSettings reading;
  MachineSettings machine;

  void declare(SettingList& list) {
    list.group("Files");
    list.add("input", input, "PAIRS", "Two line-aligned files, or one table");
    list.add("output", output, "PAIRS",
             "Where the good pairs go, as one table or two files; by default standard output");
    list.add("rejected", rejected, "FILE",
             "A table of the others, each with its reason; by default NAME.rejected.tsv beside "
             "--output");
    reading.declare(list);
    reading.declare_languages(list);
    machine.declare(list);
  }
};

// The pairs, with what it takes to give them back as they came.
struct PairsToClean {
  TextCorpus text;
  std::vector<std::string> places;

  // Of a table whose other columns are kept.
  std::optional<Dialect> dialect;
  std::vector<std::string> names;
  std::vector<std::vector<std::string>> rows;
  std::vector<std::string> records;
};

PairsToClean read_to_clean(const CleanSettings& settings, Listener& listener) {
  const auto reader = open_pairs(settings.input, settings.reading.table, ReadMode::whole);
  PairsToClean pairs;
  for (TextPair pair; reader->next(pair);) {
    if (pair.kind != RowKind::data) continue;
    pairs.text.push_back(pair.source, pair.target);
    pairs.places.push_back(reader->where());
    pairs.records.push_back(reader->record());
    if (reader->layout() != nullptr) pairs.rows.push_back(reader->cells());
  }
  if (pairs.text.size() == 0)
    refuse("{}, so there are no pairs; give one pair a row", reader->why_empty());
  listener.note(reader->note());
  for (const std::string& warning : reader->warnings()) listener.warn(warning);
  const bool has_words = is_word_list(survey_pairs(pairs.text.sample(300)));
  if (reader->has_tags() && !has_words) {
    refuse(
        "these pairs have feature tags, as words do; if they are sentences, add --features-column "
        "none, and for words use regard cross-validate");
  }
  if (has_words) {
    refuse(
        "these pairs are words, and clean judges sentences; to find the mistakes among them, use "
        "regard cross-validate --output checked.tsv");
  }
  const TableLayout* layout = reader->layout();
  if (layout != nullptr && layout->dialect.format != TableFormat::tmx) {
    pairs.dialect = layout->dialect;
    pairs.names = layout->names;
  }
  return pairs;
}

// By the file's name, or else as the input was.
Dialect dialect_for(const std::string& path, const std::optional<Dialect>& read) {
  const TableFormat named =
      extension_of(path) == ".json" ? TableFormat::jsonl : format_by_extension(path);
  if (read && read->format != TableFormat::workbook &&
      (named == TableFormat::automatic || named == read->format))
    return *read;
  if (named == TableFormat::csv) return {named, ","};
  return named == TableFormat::jsonl ? Dialect{named} : Dialect{};
}

std::string table_text(const Dialect& dialect, std::vector<std::string> names,
                       std::span<const std::vector<std::string>> rows, Formulas formulas) {
  std::string text = table_opening(dialect);
  if (dialect.format != TableFormat::jsonl) {
    if (!names.empty()) text += table_line(dialect, names, formulas);
    for (const auto& cells : rows) text += table_line(dialect, cells, formulas);
    return text;
  }
  for (const auto& cells : rows) {
    while (names.size() < cells.size()) names.push_back(fmt::format("column {}", names.size() + 1));
    text += json_line(std::span(names).first(cells.size()), cells);
  }
  return text;
}

// It is for training, so its text is as it was.
std::string kept_table(const PairsToClean& pairs, std::span<const size_t> kept,
                       const std::string& path) {
  const Dialect dialect = dialect_for(path, pairs.dialect);
  if (!pairs.dialect && dialect.format == TableFormat::tsv)
    return pairs_as_table(pairs.text.select(kept), path);
  if (dialect.format == TableFormat::jsonl && !pairs.records.front().empty()) {
    std::string text;
    for (const size_t i : kept) text += pairs.records[i] + '\n';
    return text;
  }
  std::vector<std::vector<std::string>> rows;
  for (const size_t i : kept) {
    rows.push_back(pairs.dialect ? pairs.rows[i]
                                 : std::vector{std::string(pairs.text.source(i)),
                                               std::string(pairs.text.target(i))});
  }
  return table_text(dialect,
                    pairs.dialect ? pairs.names : std::vector<std::string>{"source", "target"},
                    rows, Formulas::left);
}

std::string rejected_table(const PairsToClean& pairs, std::span<const Flaw> flaws,
                           const std::string& path) {
  std::vector<std::vector<std::string>> rows;
  for (size_t i = 0; i < flaws.size(); ++i) {
    if (flaws[i] == Flaw::none) continue;
    rows.push_back({std::string(pairs.text.source(i)), std::string(pairs.text.target(i)),
                    std::string(reason_for(flaws[i])), pairs.places[i]});
  }
  return table_text(dialect_for(path, {}), {"source", "target", "reason", "place"}, rows,
                    Formulas::guarded);
}

// For good.en.gz, good.rejected.tsv. A device or a pipe has no place beside it.
std::string rejected_beside(const std::string& output) {
  std::filesystem::path path = output;
  if (output == "-" || os::is_device_name(output)) return "";
  if (is_named_for_gzip(output)) path.replace_extension();
  return path.replace_extension(path.extension() == ".csv" ? ".rejected.csv" : ".rejected.tsv")
      .string();
}

// The one or two for the good pairs, and then any for the others.
std::deque<Output> open_outputs(std::span<const std::string> paths, const std::string& rejected,
                                std::vector<std::string> in_use, Listener& listener) {
  if (paths.size() > 2) refuse("--output takes one table, or a source and a target file");
  if (std::ranges::count(paths, "-") + (rejected == "-" ? 1 : 0) > 1)
    refuse("only one of the outputs can go to standard output; give the others a file's name");
  std::deque<Output> outputs;
  const auto open = [&](std::string_view flag, const std::string& path) {
    const DocumentFormat named = document_format_of(path);
    if (named > DocumentFormat::text && extension_of(path) != ".json")
      refuse("{} writes no {} file; end its name in .tsv, .csv or .jsonl", flag,
             extension_of(path));
    outputs.emplace_back(path, in_use, listener, flag);
    in_use.push_back(path);
  };
  for (const std::string& path : paths) open("--output", path);
  if (!rejected.empty()) open("--rejected", rejected);
  return outputs;
}

void run_clean(const Options& options, Listener& listener) {
  const auto parsed = parse_settings<CleanSettings>(options);
  const CleanSettings& settings = *parsed;
  require(!settings.input.empty(), "the pairs to clean", "--input FILE");
  const auto paths = settings.output.empty() ? std::vector<std::string>{"-"} : settings.output;
  const std::string rejected =
      settings.rejected.empty() ? rejected_beside(paths.front()) : settings.rejected;
  std::vector<std::string> inputs = settings.input;
  inputs.push_back(settings.reading.config);
  std::deque<Output> outputs = open_outputs(paths, rejected, inputs, listener);

  const auto began = std::chrono::steady_clock::now();
  const PairsToClean pairs = read_to_clean(settings, listener);
  const Backend backend = settings.machine.on_the_processor().make_backend();
  const Cleaning cleaning = clean_pairs(pairs.text, backend.workers.get(), listener);
  std::vector<size_t> kept;
  for (size_t i = 0; i < pairs.text.size(); ++i) {
    if (cleaning.flaws[i] == Flaw::none) kept.push_back(i);
  }

  if (paths.size() == 1) {
    outputs[0].write(kept_table(pairs, kept, paths[0]));
  } else {
    std::string sources, targets;
    for (const size_t i : kept) {
      sources += on_one_line(std::string(pairs.text.source(i))) + '\n';
      targets += on_one_line(std::string(pairs.text.target(i))) + '\n';
    }
    outputs[0].write(sources);
    outputs[1].write(targets);
  }
  if (!rejected.empty()) outputs.back().write(rejected_table(pairs, cleaning.flaws, rejected));
  for (Output& output : outputs) output.commit();

  const std::chrono::duration<double> passed = std::chrono::steady_clock::now() - began;
  listener.note(fmt::format("Kept {} of {} in {:.2f} s, of which {:.2f} s went on learning links.",
                            kept.size(), counted(pairs.text.size(), "pair"), passed.count(),
                            cleaning.link_seconds));
  if (kept.size() < pairs.text.size()) {
    listener.note(fmt::format("Left out {}. {}", cleaning.summary(),
                              rejected.empty()  ? "To see them, add --rejected FILE.tsv."
                              : rejected == "-" ? ""
                                                : fmt::format("They are in {}.", rejected)));
  }
  if (!cleaning.has_judged_meaning) {
    listener.warn(fmt::format(
        "with under {} different pairs, it cannot tell whether they are translations, so it has "
        "only looked for the plainer flaws",
        kFewestPairsToJudge));
  }
}

}  // namespace

const Command kCleanCommand{"clean", "Keep the good pairs of sentences, and list the others",
                            "regard clean --input found.tsv --output good.tsv",
                            describe_settings<CleanSettings>, run_clean};

}  // namespace regard
