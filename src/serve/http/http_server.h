#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "serve/http/http.h"

namespace regard::serve {

// It is called on the server's one thread, and must not keep that waiting.
class Handler {
 public:
  virtual ~Handler() = default;

  // Replies at once or later, or throws. It may take the request's body.
  virtual void handle(Request& request, const std::shared_ptr<Reply>& reply) = 0;
  // Sees every response on its way out, the server's own refusals too.
  virtual void finish(const Request& request, Response& response, double seconds) = 0;
};

struct ConnectionLimits {
  static constexpr size_t kMostHeaderBytes = size_t{32} << 10;
  // A body of up to this size always has room.
  static constexpr size_t kSmallBodyBytes = size_t{64} << 10;

  size_t most_body_bytes = 0;
  std::string_view upload_path;  // which takes more
  size_t most_upload_bytes = 0;
  size_t most_held_bytes = 0;  // of all larger bodies together, coming or going
  int most_connections = 0;
  double idle_seconds = 0;  // for a request to begin, to arrive, or to be taken; 0 is no limit
};

struct ConnectionCounts {
  int64_t open = 0;
  int64_t timed_out = 0;
  int64_t crowded_out = 0;
};

// Moves requests and responses for all connections on one thread, so a slow client holds up no
// other.
class HttpServer {
 public:
  // Port 0 is any free one.
  HttpServer(const std::string& host, int port);
  ~HttpServer();

  // Such as "http://127.0.0.1:5000".
  const std::string& address() const;
  bool is_on_loopback() const;
  // For the handler to read.
  const ConnectionCounts& counts() const;

  // Serves until `should_stop`, which it asks several times a second, and then until the requests
  // that had begun are answered. The server must outlive every use of a Reply.
  void run(Handler& handler, const ConnectionLimits& limits,
           const std::function<bool()>& should_stop);

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace regard::serve
