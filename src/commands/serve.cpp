#include "commands/serve.h"

#include <algorithm>
#include <cstdlib>

#include "base/fail.h"
#include "serve/service.h"
#include "settings/config_file.h"

namespace regard {
namespace {

constexpr size_t kMebibyte = size_t{1} << 20;

// Each of the batcher's threads works alone on its batch, so none waits for another.
Options machine_for_each_thread(const Options& chosen, const serve::ServeSettings& settings) {
  Options machine = part_for<MachineSettings>(chosen);
  if (!settings.uses_gpu()) machine.set("threads", "1");
  return machine;
}

serve::ConnectionLimits limits_for(const serve::ServeSettings& settings, bool takes_pictures) {
  const size_t usual = (takes_pictures ? 16 : 1) * kMebibyte;
  const size_t body = settings.max_body_bytes > 0 ? settings.max_body_bytes : usual;
  return {.most_body_bytes = body,
          .most_held_bytes = std::max(64 * kMebibyte, 16 * body),
          .most_connections = settings.max_connections,
          .idle_seconds = settings.idle_timeout.seconds};
}

void introduce(const serve::Catalog& catalog, Listener& listener) {
  for (const serve::ServedModel& served : catalog.models()) {
    const bool is_listed = served.has_languages() || served.model.info().reads_pictures;
    listener.note(fmt::format(
        "Serving {}{}", served.description(),
        is_listed ? "" : ", which /languages lists only if given as --model SOURCE:TARGET=FILE"));
  }
}

}  // namespace

std::vector<OptionInfo> serve_options() {
  std::vector<OptionInfo> options = describe_settings<serve::ServeSettings>();
  std::erase_if(options, [](const OptionInfo& option) { return option.name == "profile"; });
  return options;
}

void run_serve(const Options& options, Listener& listener) {
  const Options chosen = with_config(options);
  auto settings = read_settings<serve::ServeSettings>(chosen);
  if (settings.models.empty()) refuse("name the model with --model FILE");
  if (const char* key = std::getenv("REGARD_API_KEY"); key && !chosen.contains("api-key")) {
    settings.access.api_key = key;
  }
  const serve::Catalog catalog(settings.models, machine_for_each_thread(chosen, settings),
                               part_for<serve::ServedSearch>(chosen));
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

}  // namespace regard
