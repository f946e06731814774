#include "pipeline/distillation/distillation.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/fail.h"
#include "base/text_parts.h"
#include "base/wording.h"
#include "data/extras/monolingual.h"
#include "data/hold_out.h"
#include "io/output_file.h"
#include "pipeline/distillation/student.h"
#include "pipeline/distillation/teaching.h"
#include "pipeline/preparation.h"
#include "train/validation_set.h"

namespace regard {
namespace {

constexpr double kTeachingShare = 0.3;  // of --max-time, at most

// The last is written first and removed last, so it says that the others are a run's own.
std::array<std::string, 3> stage_files(const DistillationFiles& files) {
  return {files.unrounded() + ".checkpoint", files.unrounded(), files.lessons()};
}

void check_stage_files(const DistillationFiles& files, const TrainSettings& settings,
                       const TrainingSources& sources) {
  std::vector<std::string> inputs = files_read(settings, sources);
  for (const auto* more : {&files.teachers, &files.plain})
    inputs.insert(inputs.end(), more->begin(), more->end());
  check_not_among("--log", settings.files.log, inputs);
  inputs.push_back(settings.files.log);
  check_not_among("--output", files.student, inputs);
  const bool is_unfinished =
      std::filesystem::exists(files.lessons()) && was_written_by_regard(files.lessons());
  for (const std::string& path : stage_files(files)) {
    check_not_among("--output", path, inputs);
    if (!is_unfinished && std::filesystem::exists(path))
      refuse("{} is in the way; move it, or choose another --output", path);
  }
  if (is_unfinished && !settings.files.resume && !settings.files.overwrite) {
    refuse("{} holds an unfinished run; add --resume to carry it on, or --overwrite to start again",
           files.lessons());
  }
}

// Fills in what `known` lacks. False if the two name other languages.
bool merge_languages(LanguagePair& known, const LanguagePair& more) {
  for (const auto side : {&LanguagePair::source, &LanguagePair::target}) {
    if ((known.*side).empty()) known.*side = more.*side;
    if (!(more.*side).empty() && language_fit(known.*side, more.*side) <= LanguageFit::other_script)
      return false;
  }
  return true;
}

LanguagePair languages_of(const TrainingSources& sources, const TrainSettings& settings) {
  LanguagePair named = settings.text.languages();
  for (const auto* corpora : {&sources.train, &sources.valid}) {
    for (const PairSource& corpus : *corpora) {
      if (merge_languages(named, corpus.label.languages)) continue;
      refuse(
          "{} is given as {}, and a flag or another file has other languages; a student has one "
          "pair, so give only its files",
          corpus.name(), corpus.label.languages.text());
    }
  }
  return named;
}

// In int8 with its shortlist, a teacher loses little and takes a fraction of the time.
Session load_for_teaching(std::span<const std::string> paths, const MachineSettings& machine) {
  std::vector<Session> members;
  for (const std::string& path : paths) {
    ModelFile model = read_model(SafetensorsFile(path));
    const bool was_quantized = std::exchange(model.quantized, true);
    model.search.shortlist = model.has_shortlist();
    members.emplace_back(was_quantized ? SafetensorsFile(path)
                                       : SafetensorsFile::in_memory(model_bytes(model), path),
                         machine);
  }
  return members.size() == 1 ? members.front() : Session::ensemble(members);
}

std::string key_of_teachers(std::span<const std::string> paths, const LanguagePair& languages) {
  Random key = Random(0).at(languages.text());
  for (const std::string& path : paths) key = key.at(as_chars(SafetensorsFile(path).bytes()));
  return fmt::format("{:x}-", key.bits());
}

// From the teacher's own file, its own number holds out the pairs that it never saw.
void hold_out_as_teacher_did(TrainingData& data, TrainSpec spec, const ModelFile& teacher,
                             Messages& messages) {
  const auto pairs = static_cast<int>(data.train.size());
  const int own = as_count(teacher.training.value("hold-out"));
  // Training skips a few pairs, and holds out whole sources.
  const int others = pairs - own - as_count(teacher.outcome.value("pairs"));
  const bool is_unseen = own > 0 && own < pairs && std::abs(others) <= pairs / 50;
  if (count_sources(data.train) < 2)
    refuse("{} has too few pairs to spare any; give --valid", data.train.name());
  spec.set(spec->data.hold_out, is_unseen ? own : std::clamp(pairs / 20, 1, 1000), Origin::data);
  if (spec->data.hold_out == 0)
    refuse("the two models need pairs to be compared on; give --valid, or leave out --hold-out 0");
  hold_out_validation(data, *spec);
  if (is_unseen && spec->data.hold_out <= own) return;
  messages.warnings.emplace_back(
      "the validation pairs come from --train, and if the teacher learnt those, its score is too "
      "high; give --valid");
}

// `train` ends with the plain text, whose targets are empty.
TrainingData read_sources(const TrainSpec& spec, const TrainingSources& sources,
                          const DistillationFiles& files, const ModelFile& teacher,
                          Listener& listener) {
  Messages messages;
  const TableOptions options = table_options_for(teacher, spec->table_options());
  TrainingData data;
  if (sources.train.empty()) {
    data.valid = TextCorpus::read(sources.valid, options);
    data.train = TextCorpus(files.plain.front(), data.valid->has_tags());
    messages = data.valid->messages();
  } else {
    data = read_training_data(sources, *spec, &teacher, messages, listener);
  }
  if (data.train.has_tags() != (teacher.tags != nullptr)) {
    refuse("{} --features-column",
           teacher.tags ? "the teacher reads feature tags, and the pairs have none; name them with"
                        : "the pairs have feature tags, and the teacher reads none; leave out");
  }
  if (data.valid && spec->data.hold_out > 0)
    messages.warnings.emplace_back("--hold-out has no effect with --valid");
  if (!data.valid) hold_out_as_teacher_did(data, spec, teacher, messages);

  std::vector<size_t> whole;
  for (size_t i = 0; i < data.train.size(); ++i) {
    if (!is_blank(data.train.input(i).text)) whole.push_back(i);
  }
  if (whole.size() < data.train.size())
    messages.warnings.push_back("left out " + counted(data.train.size() - whole.size(), "pair") +
                                " with no source");
  data.train = data.train.select(whole);
  std::vector<PairSource> plain;
  plain.reserve(files.plain.size());
  for (const std::string& path : files.plain) plain.push_back({path});
  const TextCorpus text =
      read_monolingual(plain, options, sources.train.empty() ? *data.valid : data.train,
                       &*data.valid, messages, PlainSide::source);
  for (size_t i = 0; i < text.size(); ++i) data.train.push_back(text.source(i), "");
  if (text.size() == 0 && teacher.answers_right_or_wrong()) {
    messages.warnings.emplace_back(
        "a teacher of words has nothing to add to their known answers; give --monolingual more "
        "words, without answers");
  }
  messages.send_to(listener);
  return data;
}

Performance measure(const Session& session, const ValidationSet& set, const TextCorpus& warm_up,
                    std::span<const std::string> paths) {
  const SearchDefaults& search = session.model().search;
  session.translate(std::array{warm_up.input(0)}, {.model = search, .remember = false});
  const Clock::time_point began = Clock::now();
  const std::vector<Hypothesis> answers = set.answer(session, search);
  Performance found{.speed = static_cast<double>(answers.size()) / seconds_since(began)};
  found.score = set.score(answers);
  for (const std::string& path : paths)
    found.bytes += static_cast<double>(std::filesystem::file_size(path));
  return found;
}

}  // namespace

Distilled distill(TrainSpec spec, const DistillationFiles& files, Listener& listener) {
  const TrainingSources sources = sources_named_by(*spec);
  check_stage_files(files, *spec, sources);
  const LanguagePair languages = languages_of(sources, *spec);
  const auto load_teacher = [&] {
    return Session::load(files.teachers, spec->machine).between(languages);
  };
  load_teacher().expect_text();
  std::optional<Session> teacher =
      load_for_teaching(files.teachers, spec->machine).between(languages);
  teacher->translate(std::span<const Input>(), {.model = teacher->model().search});
  LanguagePair taught = teacher->model().text.languages();
  if (!merge_languages(taught, languages)) {
    refuse("the teacher is for {}, and not {}; give pairs in its languages",
           teacher->model().text.languages().text(), languages.text());
  }
  spec.set(spec->text.source_language, taught.source, Origin::model);
  spec.set(spec->text.target_language, taught.target, Origin::model);

  const TrainingData data = read_sources(spec, sources, files, teacher->model(), listener);
  shape_student(spec, teacher->model());
  check_student(spec, *data.valid);
  Lessons lessons(files.lessons(), data.train, key_of_teachers(files.teachers, languages));
  const bool is_resumed = spec->files.resume && lessons.load();
  if (!is_resumed && !spec->files.overwrite && std::filesystem::exists(files.lessons())) {
    refuse(
        "{} was made from other text or by another teacher; give the original files, or start "
        "again with --overwrite in place of --resume",
        files.lessons());
  }
  for (const std::string& path : stage_files(files)) {
    if (!is_resumed) std::filesystem::remove(path);
  }
  // A resumed run may have other limits, and keeps the pairs that it began with.
  if (!std::filesystem::exists(stage_files(files).front())) {
    listener.note(fmt::format("Stage 1 of 2: the teacher translates {}...",
                              counted(data.train.size(), "source")));
    lessons.teach(*teacher, {kTeachingShare * spec->limits.max_time.seconds},
                  spec->files.save_every, listener);
  }
  if (lessons.taught() < data.train.size()) {
    listener.warn(
        fmt::format("the teacher had time for {} of {} sources, so no other run will be quite the "
                    "same; the others keep their targets, or are left out if they have none",
                    lessons.taught(), data.train.size()));
  }
  TranslationMemory memory = teacher->model().memory;
  teacher.reset();
  listener.note("Stage 2 of 2: training the student...");
  if (const std::vector<TrainingPair> pairs = lessons.pairs(); !pairs.empty()) {
    double& seconds = spec->limits.max_time.seconds;
    seconds = std::max(seconds - lessons.seconds(), seconds * (1 - kTeachingShare));
    train_student(spec, pairs, *data.valid, files.unrounded(), listener);
  } else {
    refuse(
        "the teacher has no sound answer for any source; check that the text is in its language");
  }

  ModelFile model = read_model(SafetensorsFile(files.unrounded()));
  model.quantized = true;
  if (!spec.is_given(spec->search.shortlist)) model.search.shortlist = model.has_shortlist();
  model.memory = std::move(memory);
  save_model(files.student, model);

  const Session student(SafetensorsFile(files.student), spec->machine);
  TrainSettings scoring{.has_valid = !sources.valid.empty(),
                        .hyper = read_settings<TrainingRecord>(model.training).hyper};
  ValidationMetric& metric = scoring.hyper.valid_metric;
  if (metric == ValidationMetric::loss) metric = ValidationMetric::chrf;
  const ValidationSet set(*data.valid, scoring.hyper, other_answers(data, scoring));
  const Distilled result{set.metric_name(), set.metric().higher_is_better(),
                         set.references().size(),
                         measure(load_teacher(), set, *data.valid, files.teachers),
                         measure(student, set, *data.valid, {&files.student, 1})};
  if (result.student.speed < result.teacher.speed)
    listener.warn(
        "the student is slower than its teacher; lower --hidden-size, or use `regard quantize`");
  show_faithfulness(student, *data.valid, listener);
  show_samples(student, files.student, pick_samples(*data.valid), listener);
  for (const std::string& path : stage_files(files)) std::filesystem::remove(path);
  return result;
}

}  // namespace regard
