#include <algorithm>
#include <cmath>
#include <filesystem>

#include "base/fail.h"
#include "base/wording.h"
#include "commands/commands.h"
#include "commands/common/config_file.h"
#include "commands/common/outputs.h"
#include "commands/common/training_flags.h"
#include "pipeline/distillation/distillation.h"
#include "train/ranks.h"

namespace regard {
namespace {

struct DistillSettings {
  DistillationFiles files;
  TrainSettings training;

  void declare(SettingList& list) {
    training.declare(list);
    const TrainSettings& t = training;
    withhold_run_flags(list, t);
    list[t.fine_tune].offered_if(false);
    list[t.hyper.tune_search].offered_if(false);
    list[t.train].info.help =
        "The teacher's pairs, as in `train`: one table, or two line-aligned files";
    list[t.valid].info.help =
        "Pairs on which the two are compared; by default some are held out of --train";
    list[t.files.overwrite].info.help = "Replace the student if it exists";
    list[t.files.resume].info.help = "Carry on from the work beside the student, if there is any";
    list[t.search.beam_size].info.default_value = "1";
    list.group("Files");
    list.add("model", files.teachers, "FILE", "The teacher; several make an ensemble");
    list.add("output", files.student, "FILE", "The student to write");
    list.add("monolingual", files.plain, "FILE",
             "Plain text in the source language, which the teacher translates too");
    list.mark_common(files.teachers, files.student, files.plain);
  }
};

// Its own flags are declared once their names are free, and shown first.
std::vector<OptionInfo> describe_distill() {
  constexpr int kOwn = 3;
  std::vector<OptionInfo> flags = describe_settings<DistillSettings>();
  std::rotate(flags.begin(), flags.end() - kOwn, flags.end());
  return flags;
}

std::string as_lines(const Distilled& result) {
  const auto line = [&](std::string_view who, const Performance& of) {
    return fmt::format("{}:  {} {:.2f}, {:.0f} lines a second, {}\n", who, result.metric, of.score,
                       of.speed, file_size_text(of.bytes));
  };
  const double lead =
      (result.student.score - result.teacher.score) * (result.higher_is_better ? 1 : -1);
  return line("Teacher", result.teacher) + line("Student", result.student) +
         fmt::format("On {}, the student is {:.1f} times as fast, and {} {:.2f} in {}.\n",
                     counted(result.lines, "validation line"),
                     result.student.speed / result.teacher.speed, lead > 0 ? "gains" : "loses",
                     std::abs(lead), result.metric);
}

void run_distill(const Options& options, Listener& listener) {
  const auto parsed = parse_settings<DistillSettings>(options);
  const DistillationFiles& files = parsed->files;
  const TrainSpec spec = training_of(parsed);
  require(!files.teachers.empty(), "the teacher", "--model FILE");
  require(!spec->train.empty() || !files.plain.empty(), "the teacher's training pairs",
          "--train FILE");
  require(!spec->train.empty() || !spec->valid.empty(), "the pairs to compare the models on",
          "--valid FILE");
  if (ranks_of_this_job().size() > 1) refuse("distill is for one process; leave out mpirun");
  const RunFiles& run = spec->files;
  const FileLock lock =
      ModelOutput{files.student, run.overwrite || run.resume}.claim(files.teachers);
  if (std::error_code absent; std::filesystem::is_other(files.student, absent) ||
                              std::filesystem::is_directory(files.student, absent))
    refuse("the work is kept beside the student, so give --output a file's name");
  if (!run.overwrite && std::filesystem::exists(files.student) &&
      !std::filesystem::exists(files.lessons())) {
    return listener.note(fmt::format(
        "{} exists, and no unfinished work is beside it. To make it again, use --overwrite.",
        files.student));
  }
  listener.write(as_lines(distill(spec, files, listener)));
}

}  // namespace

const Command kDistillCommand{
    "distill", "Make a small, fast model from a larger one or an ensemble",
    "regard distill --model big.regard --train pairs.tsv --output small.regard --max-time 20m",
    describe_distill, run_distill};

}  // namespace regard
