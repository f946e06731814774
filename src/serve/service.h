#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "serve/batcher.h"
#include "serve/catalog.h"
#include "serve/http/access.h"
#include "serve/http/http_server.h"
#include "serve/prometheus.h"
#include "serve/routes/operation.h"

namespace regard::serve {

// Answers each route. All that it is given must outlive it.
class Service final : public Handler {
 public:
  Service(const ServeSettings& settings, const Catalog& catalog, const HttpServer& server,
          Listener& listener);

  void handle(Request& request, const std::shared_ptr<Reply>& reply) override;
  void finish(const Request& request, Response& response, double seconds) override;

 private:
  struct Route {
    std::string_view method;
    std::function<void(Request&, const std::shared_ptr<Reply>&)> answer;
  };

  void add_fixed(const std::string& path, Response response);
  void take_call(const Operation& operation, bool is_for_page, Request& request,
                 const std::shared_ptr<Reply>& reply);
  // The name of its route, which for a download is not all of its path.
  static std::string_view route_of(const Request& request);
  // Refuses a request that lacks the key.
  Fields fields_of(Request& request, const std::string& raw_name) const;
  Json client_settings() const;

  const ServeSettings& settings_;
  const Catalog& catalog_;
  Listener& listener_;
  Access access_;
  std::vector<Operation> operations_;
  std::map<std::string, Route, std::less<>> routes_;
  Meters meters_;
  Downloads downloads_;
  Batcher batcher_;
};

}  // namespace regard::serve
