#include <algorithm>
#include <cstdlib>

#include "commands/commands.h"
#include "commands/common/config_file.h"
#include "serve/service.h"

namespace regard {
namespace {

constexpr size_t kMebibyte = size_t{1} << 20;

serve::ConnectionLimits limits_for(const serve::ServeSettings& settings, bool takes_pictures) {
  const size_t upload = settings.max_body_bytes > 0 ? settings.max_body_bytes : 16 * kMebibyte;
  const size_t body = settings.max_body_bytes > 0 || takes_pictures ? upload : kMebibyte;
  return {.most_body_bytes = body,
          .upload_path = serve::kUploadPath,
          .most_upload_bytes = upload,
          .most_held_bytes = std::max(64 * kMebibyte, 16 * body),
          .most_connections = settings.max_connections,
          .idle_seconds = settings.idle_timeout.seconds};
}

void introduce(const serve::Catalog& catalog, Listener& listener) {
  catalog.messages().send_to(listener);
  for (const serve::ServedModel& served : catalog.models()) {
    const bool is_listed = served.has_languages() || served.reads_pictures();
    listener.note(fmt::format(
        "Serving {}{}", served.description(),
        is_listed ? "" : ", which /languages lists only if given as --model SOURCE:TARGET=FILE"));
  }
}

// Writes the server's address once it is ready, and returns after the listener asks it to stop.
void run_serve(const Options& options, Listener& listener) {
  auto parsed = parse_settings<serve::ServeSettings>(options);
  const serve::ServeSettings& settings = *parsed;
  require(!settings.models.empty(), "the model", "--model FILE");
  if (const char* key = std::getenv("REGARD_API_KEY"))
    parsed.set(settings.access.api_key, key, Origin::built_in);
  const serve::Catalog catalog(parsed);
  serve::HttpServer server(settings.host, settings.port);
  serve::Service service(settings, catalog, server, listener);

  introduce(catalog, listener);
  if (!server.is_on_loopback() && settings.access.api_key.empty()) {
    listener.warn(
        fmt::format("anyone who can reach {} may use this server; set --api-key or "
                    "REGARD_API_KEY, or leave out --host",
                    server.address()));
  }
  // Asking first lets the program catch a signal that follows the address at once.
  if (listener.stop_requested()) return;
  listener.write(server.address() + '\n');
  server.run(service, limits_for(settings, catalog.has(true)), [&] {
    if (!listener.stop_requested()) return false;
    listener.note("Stopping, once the requests under way are answered");
    return true;
  });
}

}  // namespace

const Command kServeCommand{"serve",
                            "Answer HTTP requests as LibreTranslate does, with a page to try them",
                            "regard serve --model en-de.regard --port 5000",
                            describe_settings<serve::ServeSettings>, run_serve};

}  // namespace regard
