#include "commands/commands.h"
#include "base/fail.h"

namespace regard {

std::span<const Command> commands() {
  static constexpr Command kCommands[] = {
      {"train", "Train a model on pairs of texts, or on pictures and captions",
       "regard train --train words.csv --model words.regard --max-time 5m\n"
       "regard train --train train.en train.de --valid dev.en dev.de --model en-de.regard",
       train_options, run_train},
      {"translate", "Translate lines with a model or an ensemble",
       "regard translate --model en-de.regard --input test.en --output output.de",
       translate_options, run_translate},
      {"score", "Print the log-probability that a model gives each pair",
       "regard score --model en-de.regard --input test.en test.de", score_options, run_score},
      {"align", "Link the words of each pair by a model's attention",
       "regard align --model en-de.regard --reverse-model de-en.regard --input test.en test.de",
       align_options, run_align},
      {"report", "Write a web page that shows attention, scores and learning curves",
       "regard report --model en-de.regard --input test.en test.de --output report.html",
       report_options, run_report},
      {"caption", "Describe pictures", "regard caption --model captions.regard photo.jpg holiday/",
       caption_options, run_caption, "image"},
      {"serve", "Answer HTTP requests as LibreTranslate does, with a page to try them",
       "regard serve --model en-de.regard --port 5000", serve_options, run_serve},
      {"features", "Write the image encoder's features for pictures",
       "regard features --output features photos/", features_options, run_features, "image"},
      {"evaluate", "Compare output with references by BLEU, chrF and others",
       "regard evaluate --input output.de --reference test.de", evaluate_options, run_evaluate},
      {"dictionary", "Derive a word dictionary from pairs and a model's attention",
       "regard dictionary --model en-de.regard --input train.en train.de --output en-de.tsv",
       dictionary_options, run_dictionary},
      {"average", "Average the weights of checkpoints into one model",
       "regard average --model en-de.regard.checkpoint-* --output mean.regard", average_options,
       run_average},
      {"quantize", "Make a model smaller and faster, with 8-bit weights",
       "regard quantize --model en-de.regard --output en-de.int8.regard", quantize_options,
       run_quantize},
      {"info", "Describe a model", "regard info --model en-de.regard", info_options, run_info},
  };
  return kCommands;
}

std::vector<OptionInfo> common_options(const Command& command) {
  return command.options == train_options ? common_train_options() : command.options();
}

const Command& find_command(std::string_view name) {
  std::vector<std::string> known;
  for (const Command& command : commands()) {
    if (command.name == name) return command;
    known.emplace_back(command.name);
  }
  known.insert(known.end(), {"--help", "--version"});
  const std::string nearest = nearest_name(name, known);
  if (!nearest.empty()) refuse("unknown command '{}'; did you mean '{}'?", name, nearest);
  if (name.starts_with('-')) {
    refuse("a command must come before {}; 'regard --help' lists the commands", name);
  }
  refuse("unknown command '{}'; 'regard --help' lists the commands", name);
}

}  // namespace regard
