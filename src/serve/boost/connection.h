#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <chrono>
#include <memory>
#include <optional>
#include <set>

#include "serve/http/http_server.h"

namespace regard::serve {

using Tcp = boost::asio::ip::tcp;
using Socket = boost::asio::basic_stream_socket<Tcp, boost::asio::io_context::executor_type>;
using ErrorCode = boost::system::error_code;

class Connection;

// What a server's connections share. Only its thread touches this.
struct Connections {
  Handler* handler = nullptr;
  ConnectionLimits limits;
  std::set<std::shared_ptr<Connection>> open;
  ConnectionCounts counts;
  size_t held_bytes = 0;
  bool stopping = false;
};

// One client's requests, one after another.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  using Clock = std::chrono::steady_clock;

  Connection(Socket socket, Connections& all);

  void start();
  void close();

  // When it began to wait for its client. Nothing while the client is waiting for us.
  std::optional<Clock::time_point> waiting_since() const;
  // Whether closing it would lose no request and no response.
  bool is_spare(Clock::time_point now) const;

 private:
  class Outcome;
  enum class Phase { idle, reading, working, writing, draining, closed };
  using Body = boost::beast::http::string_body;

  void enter(Phase phase);
  void await_request();
  void read_some();
  void on_read(const ErrorCode& error);
  void on_header();
  size_t most_body_bytes() const;
  void refuse_unread(const ErrorCode& error);
  void dispatch();
  void watch_for_leaving();
  void respond(Response response);
  void on_written();
  void drain();
  // Counts `bytes` as this connection's part of the held ones. False if there is no room.
  bool hold(size_t bytes);

  Socket socket_;
  Connections& all_;
  Phase phase_ = Phase::idle;
  Clock::time_point since_;
  size_t held_bytes_ = 0;

  boost::beast::flat_buffer buffer_;
  std::optional<boost::beast::http::request_parser<Body>> parser_;
  Request request_;
  std::shared_ptr<Outcome> answer_;
  boost::beast::http::response<Body> response_;
  char peeked_ = 0;
};

}  // namespace regard::serve
