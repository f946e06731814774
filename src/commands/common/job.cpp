#include "commands/common/job.h"

#include "base/fail.h"
#include "model_file/model_file.h"

namespace regard {

ModelFile load_attending_model(const std::string& path, Backend& backend) {
  ModelFile model = load_model(path, backend);
  if (!model.settings.attends()) {
    refuse("{} has no attention to align words by; use a model that has", path);
  }
  return model;
}

void report_profile(const Backend& backend, Listener& listener) {
  if (!backend.profile) return;
  for (const std::string& line : backend.profile->describe()) listener.note(line);
}

void report_reading(std::span<const std::string> notes, std::span<const std::string> warnings,
                    Listener& listener) {
  for (const std::string& note : notes) listener.note(note);
  for (const std::string& warning : warnings) listener.warn(warning);
}

}  // namespace regard
