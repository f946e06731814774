// What a run leaves for a later one, altered: a checkpoint, a model to fine-tune, or a file of the
// corpus cache. Training must take a step from it, or refuse it.
#include <filesystem>

#include "fuzz/parts.h"
#include "fuzz/toy_run.h"

namespace regard::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr const char* kCheckpoint = "toy.regard.checkpoint";

// A checkpoint's settings are its own, and may well be for a long run that diverges.
void train_briefly(const Options& options) {
  struct Impatient final : Listener {
    void progress(const Progress& now) override { has_updated = now.unit.empty(); }
    bool stop_requested() override { return has_updated; }
    bool has_updated = false;
  } listener;
  try {
    find_command("train").run(options, listener);
  } catch (const Error& error) {
    const std::string_view cause = error.what();
    if (!cause.starts_with("stopped after") && !cause.starts_with("training diverged")) throw;
  }
}

Options with_validation(Options options) { return options.set("valid", options.value("train")); }

std::string checkpoint_of(const std::string& flags) {
  train_briefly(with_validation(toy_run("overwrite=true " + flags)));
  return scratch().read(kCheckpoint);
}

std::string model_of(const std::string& flags) {
  train_briefly(toy_run("overwrite=true max-steps=1 " + flags));
  return scratch().read("toy.regard");
}

// With no settings but what the earlier run's file gives.
Options continued(const Options& from) {
  const Options run = toy_run("");
  return Options{{"train", run.value("train")},
                 {"model", run.value("model")},
                 {"header", "no"},
                 {"threads", "1"}}
      .override_with(from);
}

Options cached_run() {
  return toy_run("overwrite=true epochs=1 copy=true corpus-cache=" + scratch().path("cache"));
}

// The cache's two files, as a run writes them.
struct Cache {
  Cache() {
    train_briefly(cached_run());
    for (const fs::path& file : fs::directory_iterator(scratch().path("cache"))) {
      if (file.extension() == ".sample") sample_name = "cache" / file.filename();
      if (file.extension() == ".tokens") tokens_name = "cache" / file.filename();
    }
    sample = scratch().read(sample_name);
    tokens = scratch().read(tokens_name);
  }

  std::string sample_name, tokens_name, sample, tokens;
};

const Cache& cache() {
  static const Cache once;
  return once;
}

}  // namespace

std::vector<std::string> seeds() {
  return {checkpoint_of("epochs=3 valid-every=1 schedule=plateau"),
          checkpoint_of("max-time=1h schedule=linear optimizer=adadelta tokens=char copy=true"),
          checkpoint_of("max-steps=1 optimizer=sgd architecture=bahdanau attention=local-p"),
          model_of("tokens=char copy=true"),
          cache().sample,
          cache().tokens};
}

void exercise(std::string_view bytes) {
  const Parts parts(bytes);
  if (parts.metadata.contains("run.step")) {
    fs::remove(scratch().path("toy.regard"));
    scratch().write(kCheckpoint, bytes);
    return train_briefly(with_validation(continued({{"resume", "true"}})));
  }
  if (parts.metadata.contains("format_version")) {
    return train_briefly(continued({{"fine-tune", scratch().write("base.regard", bytes)},
                                    {"hold-out", "0"},
                                    {"overwrite", "true"}}));
  }
  const bool is_sample = parts.arrays.contains("sample");
  scratch().write(cache().sample_name, is_sample ? bytes : cache().sample);
  scratch().write(cache().tokens_name, is_sample ? cache().tokens : bytes);
  train_briefly(cached_run());
}

}  // namespace regard::fuzz
