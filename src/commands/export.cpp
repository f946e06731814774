#include <fmt/format.h>

#include <filesystem>

#include "commands/commands.h"
#include "commands/common/outputs.h"
#include "web/exported_page.h"

namespace regard {
namespace {

struct ExportSettings {
  std::string model, output, title;

  void declare(SettingList& list) {
    list.group("Files");
    list.add("model", model, "FILE", "A model of text. Whoever has the page has all of it");
    list.add("output", output, "FILE", "The page to write, such as demo.html");
    list.add("title", title, "TEXT", "The page's heading; by default the model's name");
  }
};

void run_export(const Options& options, Listener& listener) {
  constexpr size_t kMostBytesToMail = 15'000'000;
  const auto settings = read_settings<ExportSettings>(options);
  require(!settings.model.empty(), "the model", "--model FILE");
  require(!settings.output.empty(), "the page to write", "--output FILE");
  Output output(settings.output, {&settings.model, 1}, listener);
  const SafetensorsFile file(settings.model);
  const ModelFile model = read_model(file);
  const std::string name = std::filesystem::path(settings.model).stem().string();
  const std::string page =
      web::as_exported_page(model, file, settings.title.empty() ? name : settings.title);
  output.write(page);
  output.commit();
  if (!output.go_to_a_file()) return;
  listener.note(fmt::format("{} takes {}, and opens in a browser with no network.", settings.output,
                            file_size_text(static_cast<double>(page.size()))));
  if (!model.quantized && page.size() > kMostBytesToMail)
    listener.note("After regard quantize it would take about a third of that, and answer sooner.");
}

}  // namespace

const Command kExportCommand{"export", "Put a model into one web page that works offline",
                             "regard export --model en-de.regard --output demo.html",
                             describe_settings<ExportSettings>, run_export};

}  // namespace regard
