#include "serve/service.h"

#include <algorithm>

#include "base/wording.h"
#include "serve/embedded.h"

namespace regard::serve {
namespace {

Response page_response() {
  return {.body = std::string(kPageText),
          .content_type = "text/html; charset=utf-8",
          .headers = {{"Content-Security-Policy",
                       "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; "
                       "img-src data:; connect-src 'self'; frame-ancestors 'none'"}}};
}

Response json_response(const Json& body) {
  return {.body = body.dump(-1, ' ', false, Json::error_handler_t::replace)};
}

// `warnings` are those of the request as a whole.
Response response_for(Json body, std::span<const Outcome> answers,
                      std::vector<std::string> warnings) {
  for (size_t i = 0; i < answers.size(); ++i) {
    const auto& own = std::visit(
        [](const auto& answer) -> const std::vector<std::string>& { return answer.warnings; },
        answers[i]);
    for (const std::string& warning : own) {
      warnings.push_back(answers.size() > 1 ? fmt::format("sentence {}: {}", i + 1, warning)
                                            : warning);
    }
  }
  for (const std::string& warning : warnings) {
    if (body.is_object()) body["warnings"].push_back(warning);
  }
  return json_response(body);
}

}  // namespace

Service::Service(const ServeSettings& settings, const Catalog& catalog, const HttpServer& server,
                 Listener& listener)
    : settings_(settings),
      catalog_(catalog),
      listener_(listener),
      access_(settings.access, server.is_on_loopback()),
      operations_{translate_operation(settings.request), file_operation(), detect_operation(),
                  align_operation(), caption_operation(settings.request)},
      batcher_(settings.uses_gpu() ? 1 : settings.machine.thread_count(), settings.items_together(),
               settings.max_queue) {
  std::erase_if(operations_,
                [&](const Operation& one) { return !catalog.has(one.reads_pictures); });
  for (const Operation& operation : operations_) {
    const auto route = [&](bool is_for_page) {
      return Route{"POST",
                   std::bind_front(&Service::take_call, this, std::cref(operation), is_for_page)};
    };
    routes_[operation.path] = route(false);
    // What the page is told changes with the page, and is no part of the interface.
    if (operation.path == "/translate" || operation.path == "/caption")
      routes_["/page" + operation.path] = route(true);
  }
  add_fixed("/", page_response());
  add_fixed("/health", json_response({{"status", "ok"}}));
  add_fixed("/languages", json_response(catalog.languages_json()));
  add_fixed("/models", json_response(catalog.models_json()));
  add_fixed("/frontend/settings", json_response(client_settings()));
  add_fixed("/openapi.json", {.body = describe_api(operations_, access_.needs_key())});
  routes_[std::string(kDownloadPath)] = {
      "GET", [this](Request& request, const auto& reply) {
        reply->send(downloads_.find(request.path().substr(kDownloadPath.size())));
      }};
  routes_["/suggest"] = {
      "POST", [](Request& /*request*/, const auto& /*reply*/) {
        reject(kForbidden, "this server takes no suggestions; give corrections to its --memory");
      }};
  routes_["/metrics"] = {
      "GET", [this, &server](Request& request, const auto& reply) {
        fields_of(request, "");
        reply->send({.body = meters_.text(server.counts(), batcher_.counts()),
                     .content_type = "text/plain; version=0.0.4; charset=utf-8"});
      }};
}

void Service::add_fixed(const std::string& path, Response response) {
  routes_[path] = {"GET", [response = std::move(response)](
                              Request& /*request*/, const auto& reply) { reply->send(response); }};
}

Json Service::client_settings() const {
  Json client{
      {"charLimit", settings_.request.characters},
      {"frontendTimeout", 500},
      {"apiKeys", access_.needs_key()},
      {"keyRequired", access_.needs_key()},
      {"suggestions", false},
      {"filesTranslation", catalog_.has(false)},
      {"supportedFilesFormat", catalog_.has(false) ? Json(document_endings()) : Json::array()}};
  const auto first = std::ranges::find_if(catalog_.models(), &ServedModel::has_languages);
  if (first != catalog_.models().end()) {
    client["language"] = {{"source", language_json(first->source)},
                          {"target", language_json(first->target)}};
  }
  return client;
}

std::string_view Service::route_of(const Request& request) {
  return request.path().starts_with(kDownloadPath) ? kDownloadPath : request.path();
}

void Service::handle(Request& request, const std::shared_ptr<Reply>& reply) {
  access_.check_site(request);
  const auto found = routes_.find(route_of(request));
  if (found == routes_.end()) {
    reject(kNotFound, "this server has no {}; /openapi.json lists what it has",
           shortened(request.path()));
  }
  const Route& route = found->second;
  if (route.method == (request.method == "HEAD" ? "GET" : request.method)) {
    return route.answer(request, reply);
  }
  Response response = request.method == "OPTIONS"
                          ? Response{kNoContent}
                          : error_response(kMethodNotAllowed,
                                           fmt::format("{} takes {}", found->first, route.method));
  response.headers.emplace_back("Allow",
                                route.method == "GET" ? "GET, HEAD, OPTIONS" : "POST, OPTIONS");
  reply->send(std::move(response));
}

Fields Service::fields_of(Request& request, const std::string& raw_name) const {
  // Each sentence may have a translation and tags.
  Fields fields(request, size_t{3} * settings_.request.sentences + 100, raw_name);
  access_.check_key(request, fields.text("api_key"));
  return fields;
}

void Service::take_call(const Operation& operation, bool is_for_page, Request& request,
                        const std::shared_ptr<Reply>& reply) {
  Fields fields = fields_of(request, operation.reads_pictures ? "image" : "");
  std::vector<std::string> warnings = fields.check(operation.fields);
  Plan plan = operation.plan({request, fields, fields.options(operation.fields), catalog_,
                              settings_, downloads_, is_for_page});
  const bool is_taken = batcher_.submit(
      {.items = std::move(plan.items),
       .kind = std::move(plan.kind),
       .run = std::move(plan.run),
       .is_abandoned = [reply] { return reply->is_abandoned(); },
       .finish =
           [reply, present = std::move(plan.present),
            warnings = std::move(warnings)](std::span<const Outcome> answers) {
             reply->send(response_for(present(answers), answers, warnings));
           },
       .fail = [reply](const std::exception_ptr& error) { reply->send(error_response(error)); }});
  if (!is_taken) {
    reply->send(error_response(
        kTooManyRequests,
        fmt::format("the server is busy with {} requests; try again soon", settings_.max_queue)));
  }
}

void Service::finish(const Request& request, Response& response, double seconds) {
  response.headers.emplace_back("X-Content-Type-Options", "nosniff");
  access_.share(request, response);
  downloads_.drop_old();
  const std::string route(routes_.contains(route_of(request)) ? route_of(request) : "other");
  meters_.count(route, response.status, seconds);
  if (response.status == kServerError) {
    listener_.warn(fmt::format("a request for {} failed: {}", route, response.body));
  }
}

}  // namespace regard::serve
