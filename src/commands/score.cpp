#include "base/fail.h"
#include "commands/commands.h"
#include "commands/common/config_file.h"
#include "commands/common/streaming.h"
#include "tables/table_settings.h"

namespace regard {
namespace {

struct ScoreSettings {
  std::string model;
  std::vector<std::string> input;
  std::string output = "-";
  TableSettings reading;
  ScoringSettings scoring;
  MachineSettings machine;

  void declare(SettingList& list) {
    list.group("Files");
    list.add("model", model, "FILE", "The model");
    list.add("input", input, "PAIRS", "Two line-aligned files, or one table");
    list.add("output", output, "FILE", "Where the scores go");
    reading.declare(list);
    reading.declare_languages(list);
    scoring.declare(list);
    machine.declare(list);
  }
};

void run_score(const Options& options, Listener& listener) {
  const ScoreSettings settings = *parse_settings<ScoreSettings>(options);
  require(!settings.model.empty(), "the model", "--model FILE");
  require(!settings.input.empty(), "the pairs to score", "--input SOURCE TARGET");
  const Session session = Session(SafetensorsFile(settings.model), settings.machine)
                              .between(settings.reading.languages());
  std::vector<std::string> inputs = settings.input;
  inputs.insert(inputs.end(), {settings.model, settings.reading.config});
  Output output(settings.output, inputs, listener);

  const auto answer = [&](std::span<const InputPair> pairs) {
    std::vector<Answer<std::string>> lines;
    for (auto& [score, warnings] : session.score(pairs, settings.scoring)) {
      lines.push_back(
          {score.value ? fmt::format("{:.6f}", *score.value) : "", std::move(warnings)});
    }
    return lines;
  };
  answer_pairs(settings.input, settings.reading.table, session, answer, "was not scored", output,
               listener);
  session.report_profile(listener);
}

}  // namespace

const Command kScoreCommand{"score", "Print the log-probability that a model gives each pair",
                            "regard score --model en-de.regard --input test.en test.de",
                            describe_settings<ScoreSettings>, run_score};

}  // namespace regard
