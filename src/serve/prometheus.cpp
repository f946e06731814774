#include "serve/prometheus.h"

#include "os/machine.h"

namespace regard::serve {

void Meters::count(const std::string& route, Status status, double seconds) {
  Durations& durations = durations_[{route, status}];
  for (size_t i = 0; i < kBounds.size(); ++i) durations.within[i] += seconds <= kBounds[i] ? 1 : 0;
  ++durations.count;
  durations.sum += seconds;
}

std::string Meters::text(const ConnectionCounts& connections, const Batcher::Counts& work) const {
  std::string text;
  const auto declare = [&](std::string_view name, std::string_view type, std::string_view help) {
    text += fmt::format("# HELP regard_{0} {2}\n# TYPE regard_{0} {1}\n", name, type, help);
  };
  const auto show = [&](std::string_view name, auto value, std::string_view help) {
    declare(name, name.ends_with("_total") ? "counter" : "gauge", help);
    text += fmt::format("regard_{} {}\n", name, value);
  };

  declare("request_seconds", "histogram", "From a request's arrival to its response.");
  for (const auto& [key, durations] : durations_) {
    const auto line = [&, &of = key](std::string_view part, std::string_view more, auto value) {
      text += fmt::format("regard_request_seconds_{}{{route=\"{}\",status=\"{}\"{}}} {}\n", part,
                          of.first, static_cast<int>(of.second), more, value);
    };
    for (size_t i = 0; i < kBounds.size(); ++i) {
      line("bucket", fmt::format(",le=\"{}\"", kBounds[i]), durations.within[i]);
    }
    line("bucket", ",le=\"+Inf\"", durations.count);
    line("sum", "", durations.sum);
    line("count", "", durations.count);
  }
  show("queued_requests", work.jobs, "Requests waiting or under way.");
  show("abandoned_requests_total", work.abandoned, "Requests dropped since their client had gone.");
  show("batches_total", work.batches, "Batches given to a model.");
  show("sentences_total", work.items, "Sentences, pairs and pictures in those batches.");
  show("busy_seconds_total", work.busy_seconds, "Time spent on batches, by all threads.");
  show("connections", connections.open, "Open connections.");
  show("timed_out_connections_total", connections.timed_out, "Closed by --idle-timeout.");
  show("crowded_out_connections_total", connections.crowded_out, "Closed by --max-connections.");
  show("peak_memory_bytes", os::peak_memory_bytes(), "The most that the process has had resident.");
  return text;
}

}  // namespace regard::serve
