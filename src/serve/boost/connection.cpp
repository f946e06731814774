#include "serve/boost/connection.h"
#include "base/ascii.h"

#include <atomic>
#include <boost/asio/post.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/write.hpp>
#include <utility>

namespace regard::serve {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;

constexpr size_t kBufferBytes = 2 * ConnectionLimits::kMostHeaderBytes;

Response no_room() {
  return error_response(kTooManyRequests,
                        "the server holds too many large requests and answers; try again soon");
}

}  // namespace

class Connection::Outcome final : public Reply {
 public:
  explicit Outcome(Connection& connection)
      : executor_(connection.socket_.get_executor()), connection_(connection.weak_from_this()) {}

  void send(Response response) override {
    asio::post(executor_, [weak = connection_, response = std::move(response)]() mutable {
      const std::shared_ptr<Connection> connection = weak.lock();
      if (connection && connection->phase_ == Phase::working) {
        connection->respond(std::move(response));
      }
    });
  }
  bool is_abandoned() const override { return abandoned_; }
  void abandon() { abandoned_ = true; }

 private:
  Socket::executor_type executor_;
  std::weak_ptr<Connection> connection_;
  std::atomic<bool> abandoned_ = false;
};

Connection::Connection(Socket socket, Connections& all)
    : socket_(std::move(socket)), all_(all), buffer_(kBufferBytes) {}

void Connection::start() {
  all_.open.insert(shared_from_this());
  ++all_.counts.open;
  ErrorCode ignored;
  std::ignore = socket_.set_option(Tcp::no_delay(true), ignored);
  await_request();
}

void Connection::close() {
  if (phase_ == Phase::closed) return;
  enter(Phase::closed);
  if (answer_) answer_->abandon();
  hold(0);
  ErrorCode ignored;
  std::ignore = socket_.close(ignored);
  --all_.counts.open;
  all_.open.erase(shared_from_this());
}

std::optional<Connection::Clock::time_point> Connection::waiting_since() const {
  return phase_ == Phase::working ? std::nullopt : std::optional(since_);
}

bool Connection::is_spare(Clock::time_point now) const {
  if (phase_ == Phase::draining) return now - since_ > std::chrono::seconds(1);
  ErrorCode ignored;
  return phase_ == Phase::idle && socket_.available(ignored) == 0;
}

void Connection::enter(Phase phase) {
  phase_ = phase;
  since_ = Clock::now();
}

bool Connection::hold(size_t bytes) {
  all_.held_bytes -= std::exchange(held_bytes_, 0);
  if (bytes <= ConnectionLimits::kSmallBodyBytes) return true;
  if (all_.held_bytes > 0 && all_.held_bytes + bytes > all_.limits.most_held_bytes) return false;
  held_bytes_ = bytes;
  all_.held_bytes += bytes;
  return true;
}

void Connection::await_request() {
  enter(Phase::idle);
  request_ = {};
  parser_.emplace();
  parser_->header_limit(ConnectionLimits::kMostHeaderBytes);
  parser_->body_limit(std::max(all_.limits.most_body_bytes, all_.limits.most_upload_bytes));
  // A peek takes nothing from the socket, so is_spare() cannot miss a request that has begun.
  const auto begin = [self = shared_from_this()](const ErrorCode& error, size_t /*bytes*/) {
    if (error || self->phase_ == Phase::closed) return self->close();
    self->enter(Phase::reading);
    self->read_some();
  };
  if (buffer_.size() > 0) return begin({}, 0);
  socket_.async_receive(asio::buffer(&peeked_, 1), Socket::message_peek, begin);
}

void Connection::read_some() {
  http::async_read_some(socket_, buffer_, *parser_,
                        [self = shared_from_this()](const ErrorCode& error, size_t /*bytes*/) {
                          if (self->phase_ != Phase::closed) self->on_read(error);
                        });
}

void Connection::on_read(const ErrorCode& error) {
  if (parser_->is_header_done() && request_.method.empty()) {
    on_header();
    if (parser_->content_length().value_or(0) > most_body_bytes())
      return refuse_unread(http::error::body_limit);
    parser_->body_limit(most_body_bytes());
  }
  if (error) return refuse_unread(error);
  const size_t received = parser_->get().body().size();
  if (!hold(received)) return respond(no_room());
  if (parser_->is_done()) return dispatch();
  if (received > buffer_.capacity()) buffer_.reserve(kBufferBytes);  // for fewer, larger reads
  if (received == 0 && ascii_lower(request_.header("expect")) == "100-continue") {
    request_.headers.erase("expect");
    // If the socket has no room for this, the client stops waiting and sends its body anyway.
    ErrorCode ignored;
    std::ignore = socket_.non_blocking(true, ignored);
    socket_.write_some(asio::buffer(std::string_view("HTTP/1.1 100 Continue\r\n\r\n")), ignored);
  }
  read_some();
}

size_t Connection::most_body_bytes() const {
  return request_.path() == all_.limits.upload_path ? all_.limits.most_upload_bytes
                                                    : all_.limits.most_body_bytes;
}

void Connection::on_header() {
  const auto& head = parser_->get();
  request_.method = head.method_string();
  request_.target = head.target();
  for (const auto& field : head) {
    request_.headers.emplace(ascii_lower(field.name_string()), field.value());
  }
}

void Connection::refuse_unread(const ErrorCode& error) {
  if (error == http::error::body_limit) {
    on_header();
    return respond(error_response(
        kTooLarge, fmt::format("the body has more than {} bytes; send less, or raise "
                               "--max-body-bytes on the server",
                               most_body_bytes())));
  }
  if (error == http::error::header_limit) {
    return respond(error_response(
        kHeadersTooLarge,
        fmt::format("the address and headers have more than {} bytes; put the text in the body",
                    ConnectionLimits::kMostHeaderBytes)));
  }
  const bool has_left = error == http::error::end_of_stream ||
                        error == http::error::partial_message ||
                        error.category() != make_error_code(http::error::bad_method).category();
  if (has_left) return close();
  respond(error_response(kBadRequest, "this is not plain HTTP/1.1: " + error.message()));
}

void Connection::dispatch() {
  enter(Phase::working);
  request_.body = std::move(parser_->get().body());
  answer_ = std::make_shared<Outcome>(*this);
  try {
    all_.handler->handle(request_, answer_);
  } catch (const std::exception&) {
    return respond(error_response(std::current_exception()));
  }
  std::string().swap(request_.body);
  watch_for_leaving();
}

void Connection::watch_for_leaving() {
  socket_.async_receive(asio::buffer(&peeked_, 1), Socket::message_peek,
                        [self = shared_from_this()](const ErrorCode& error, size_t /*bytes*/) {
                          const bool has_left = error && error != asio::error::operation_aborted;
                          if (has_left && self->phase_ == Phase::working) self->close();
                        });
}

void Connection::respond(Response response) {
  ErrorCode ignored;
  std::ignore = socket_.cancel(ignored);  // the watch
  answer_.reset();
  std::string().swap(request_.body);
  std::string().swap(parser_->get().body());
  if (!hold(response.body.size())) response = no_room();
  const std::chrono::duration<double> taken = Clock::now() - since_;
  all_.handler->finish(request_, response, taken.count());
  enter(Phase::writing);

  const bool is_whole = parser_->is_done();
  response_ = {static_cast<http::status>(response.status),
               is_whole ? parser_->get().version() : 11};
  if (!response.body.empty()) response_.set(http::field::content_type, response.content_type);
  for (const auto& [name, value] : response.headers) response_.set(name, value);
  response_.keep_alive(is_whole && parser_->keep_alive() && !all_.stopping);
  if (response.status != kNoContent) response_.content_length(response.body.size());
  if (request_.method != "HEAD") response_.body() = std::move(response.body);
  http::async_write(socket_, response_,
                    [self = shared_from_this()](const ErrorCode& error, size_t /*bytes*/) {
                      if (error || self->phase_ == Phase::closed) return self->close();
                      self->on_written();
                    });
}

void Connection::on_written() {
  std::string().swap(response_.body());
  hold(0);
  if (response_.keep_alive()) return await_request();
  ErrorCode ignored;
  std::ignore = socket_.shutdown(Socket::shutdown_send, ignored);
  if (parser_->is_done() && socket_.available(ignored) == 0) return close();
  enter(Phase::draining);
  drain();
}

// Closing on unread input resets the connection, and the client might never see why.
void Connection::drain() {
  buffer_.clear();
  socket_.async_read_some(buffer_.prepare(kBufferBytes),
                          [self = shared_from_this()](const ErrorCode& error, size_t /*bytes*/) {
                            if (error || self->phase_ == Phase::closed) return self->close();
                            self->drain();
                          });
}

}  // namespace regard::serve
