#include "serve/serve_settings.h"

namespace regard::serve {

void ServeSettings::declare(SettingList& list) {
  list.group("Models");
  list.add("model", models, "FILE", "The models to offer; en:de=FILE gives one its languages");
  list.add("config", config, "FILE", "A TOML file of settings, which flags override");
  list.group("Access");
  list.add("host", host, "ADDRESS", "Where to listen; 0.0.0.0 lets other machines in");
  list.add("port", port, {0, 65535}, "0 takes any free port, which is printed");
  list.add(
      "api-key", access.api_key, "KEY",
      "What clients must give; by default the variable REGARD_API_KEY, which ps does not show");
  list.add("allow-host", access.hosts, "NAME",
           "Names beside localhost by which a server on loopback is reached, as through a proxy");
  list.add("allow-origin", access.origins, "URL",
           "Sites whose pages may call the server, such as https://example.org, or * for all");
  list.group("Limits");
  list.add("max-body-bytes", max_body_bytes, {1, 1 << 30},
           "Of a request; by default 1 MiB, or 16 MiB for a file or with a model of pictures");
  list.add("max-characters", request.characters, {1, 10'000'000}, "Of all the text in a request");
  list.add("max-file-characters", request.file_characters, {1, 100'000'000},
           "Of the text to translate in a file");
  list.add("max-sentences", request.sentences, {1, 100'000}, "Lines or sentences in a request");
  list.add("max-beam-size", request.beam_size, {1, 1000}, "The widest that a request may ask for");
  list.add("max-queue", max_queue, {1, 100'000},
           "Requests waiting or under way; any more are refused at once");
  list.add("max-connections", max_connections, {1, 1'000'000},
           "Beyond these, a new one takes the place of the longest idle");
  list.add("idle-timeout", idle_timeout,
           "For a client to begin a request, to send it, or to take its answer; 0 is no limit");
  search.declare(list);
  machine.declare(list);
  list[machine.profile].offered_if(false);
  list.add("batch-size", batch_size, {1, 1000},
           "Sentences that a thread takes together; by default 16, or 128 on a GPU");
  list.mark_common(models, config, host, port, access.api_key, access.hosts, access.origins,
                   max_queue, search.model.beam_size, search.by_word, search.glossary_paths,
                   search.memory_paths, machine.threads);
}

}  // namespace regard::serve
