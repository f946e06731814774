#include "web/exported_page.h"

#include <nlohmann/json.hpp>

#include <filesystem>

#include "base/fail.h"
#include "base/languages.h"
#include "base/unicode.h"
#include "io/gzip.h"
#include "io/mapped_file.h"
#include "os/process.h"
#include "report/packing.h"

namespace regard::web {
namespace {

// A browser's longest string is twice this, and base64 adds a third.
constexpr size_t kMostModelBytes = size_t{256} << 20;

constexpr std::string_view kPolicy =
    R"(<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; )"
    R"(style-src 'unsafe-inline'; script-src 'unsafe-inline' 'wasm-unsafe-eval'">)";

// Beside the program in a zip or a wheel, in a checkout's build/web, or in the system's share/.
std::filesystem::path find_package() {
  for (const char* place : {"web", "../web", "../share/regard/web", "../../share/regard/web"}) {
    std::filesystem::path folder = os::own_folder() / place;
    if (std::error_code absent; exists(folder / "index.wasm", absent)) return folder;
  }
  fail(
      "this Regard was built without its decoder for browsers; use a released package, or in a "
      "checkout run scripts/web before any install");
}

// RFC 4648
std::string base64(std::string_view bytes) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (size_t start = 0; start < bytes.size(); start += 3) {
    const std::string_view three = bytes.substr(start, 3);
    unsigned bits = 0;
    for (size_t i = 0; i < three.size(); ++i)
      bits |= static_cast<uint8_t>(three[i]) << (16 - 8 * i);
    for (size_t i = 0; i < 4; ++i)
      text += i <= three.size() ? kDigits[bits >> (18 - 6 * i) & 63] : '=';
  }
  return text;
}

// As the server's /models lists them.
nlohmann::json directions_of(const ModelFile& model) {
  const auto language = [](const std::string& code) {
    return code.empty() ? nlohmann::json()
                        : nlohmann::json{{"code", code}, {"name", language_name(code)}};
  };
  nlohmann::json list;
  for (const ModelFile& each : model.each_direction()) {
    list.push_back({{"name", each.text.languages().text()},
                    {"source", language(each.text.source_language)},
                    {"target", language(each.text.target_language)},
                    {"reads_tags", each.tags != nullptr},
                    {"reads_words", each.spells_single_words() && !each.tags},
                    {"reads_pictures", false}});
  }
  return list;
}

}  // namespace

std::string as_exported_page(const ModelFile& model, const SafetensorsFile& file,
                             const std::string& title) {
  if (model.settings.is_image_model())
    refuse("the model describes pictures, and a page runs only models of text; use regard serve");
  // Writing it anew drops a checkpoint's optimiser, but would round int8 weights a second time.
  const std::string bytes =
      model.quantized ? std::string(as_chars(file.bytes())) : model_bytes(model);
  if (bytes.size() > kMostModelBytes) {
    refuse(
        "a page holds a model of up to {} MiB; make a smaller one with regard quantize or distill",
        kMostModelBytes >> 20);
  }
  const std::filesystem::path package = find_package();
  const auto part = [&](const char* name) {
    return std::string(map_file((package / name).string()).bytes);
  };
  const nlohmann::json contents{{"title", to_valid_utf8(title)},
                                {"models", directions_of(model)},
                                {"licences", to_valid_utf8(part("LICENSE"))},
                                {"decoder", base64(gzip(part("index.wasm")))},
                                {"model", base64(gzip(bytes))}};
  std::string page(kPageText);
  page.insert(page.rfind("</body>"),
              fmt::format("<script id=\"contents\" type=\"application/json\">{}</script>\n"
                          "<script type=\"module\">\n{}\ntakeDecoder(load);\n</script>\n",
                          as_script_text(contents.dump()), part("index.js")));
  return page.insert(page.find("<title>"), fmt::format("{}\n", kPolicy));
}

}  // namespace regard::web
