#include "serve/http/http_server.h"

#include <algorithm>
#include <boost/asio/executor_work_guard.hpp>

#include "base/fail.h"
#include "os/sockets.h"
#include "serve/boost/connection.h"

namespace regard::serve {
namespace {

constexpr std::chrono::milliseconds kTick{100};

// A name such as "localhost" may have both kinds of address, and every client can reach IPv4.
Tcp::endpoint endpoint_for(boost::asio::io_context& context, const std::string& host, int port) {
  ErrorCode error;
  const auto found = Tcp::resolver(context).resolve(host, std::to_string(port),
                                                    Tcp::resolver::numeric_service, error);
  if (error || found.empty()) {
    refuse("--host {} is no address of this machine; give 127.0.0.1, or 0.0.0.0 for all", host);
  }
  for (const auto& entry : found) {
    if (entry.endpoint().address().is_v4()) return entry.endpoint();
  }
  return found.begin()->endpoint();
}

}  // namespace

class HttpServer::Loop {
 public:
  Loop(const std::string& host, int port) {
    const Tcp::endpoint wanted = endpoint_for(context_, host, port);
    try {
      acceptor_ = Acceptor(context_, wanted, os::kReusesAddresses);
      acceptor_.non_blocking(true);
    } catch (const boost::system::system_error& error) {
      refuse("cannot listen on {}, port {}: {}; choose another --host or --port", host, port,
             error.code() == boost::asio::error::address_in_use ? "it is already in use"
                                                                : error.code().message());
    }
    const std::string ip = wanted.address().to_string();
    address = fmt::format("http://{}:{}", wanted.address().is_v6() ? '[' + ip + ']' : ip,
                          acceptor_.local_endpoint().port());
    is_on_loopback = wanted.address().is_loopback();
  }

  void run(const std::function<bool()>& should_stop) {
    const auto work = boost::asio::make_work_guard(context_);
    while (!all.stopping || !all.open.empty()) {
      if (!all.stopping && !is_accepting_) await_clients();
      context_.run_for(kTick);
      if (!all.stopping && should_stop()) stop_accepting();
      close_overdue();
    }
  }

 private:
  using Acceptor = boost::asio::basic_socket_acceptor<Tcp, Socket::executor_type>;

  void await_clients() {
    is_accepting_ = true;
    acceptor_.async_wait(Acceptor::wait_read, [this](const ErrorCode& error) {
      is_accepting_ = false;
      // After a failure the next tick tries again, so that it does not spin.
      if (!error && !all.stopping && admit_waiting(kAdmittedTogether)) await_clients();
    });
  }

  // False if the system would not let one in.
  bool admit_waiting(int most) {
    for (int i = 0; i < most; ++i) {
      ErrorCode error;
      Socket socket = acceptor_.accept(error);
      if (error == boost::asio::error::would_block) break;
      if (error == boost::asio::error::connection_aborted) continue;
      if (error) return error == boost::asio::error::no_descriptors && i == 0 ? make_room() : i > 0;
      if (std::ssize(all.open) < all.limits.most_connections || make_room()) {
        std::make_shared<Connection>(std::move(socket), all)->start();
      } else {
        ++all.counts.crowded_out;
      }
    }
    return true;
  }

  // Closes the connection that has kept us waiting longest, so idle ones cannot shut others out.
  bool make_room() {
    const auto oldest = std::ranges::min_element(all.open, {}, [](const auto& connection) {
      return connection->waiting_since().value_or(Connection::Clock::time_point::max());
    });
    if (oldest == all.open.end() || !(*oldest)->waiting_since()) return false;
    std::shared_ptr(*oldest)->close();
    ++all.counts.crowded_out;
    return true;
  }

  void stop_accepting() {
    admit_waiting(Acceptor::max_listen_connections);  // their requests may be here already
    acceptor_.close();
    all.stopping = true;
  }

  void close_overdue() {
    const auto now = Connection::Clock::now();
    const std::chrono::duration<double> patience(all.limits.idle_seconds);
    for (auto next = all.open.begin(); next != all.open.end();) {
      const std::shared_ptr<Connection> connection = *next++;
      const auto since = connection->waiting_since();
      const bool is_overdue = since && patience.count() > 0 && now - *since > patience;
      if (is_overdue) ++all.counts.timed_out;
      if (is_overdue || (all.stopping && connection->is_spare(now))) connection->close();
    }
  }

  static constexpr int kAdmittedTogether = 16;

  boost::asio::io_context context_{1};
  Acceptor acceptor_{context_};
  bool is_accepting_ = false;

 public:
  Connections all;  // its sockets must go before their context
  std::string address;
  bool is_on_loopback = false;
};

HttpServer::HttpServer(const std::string& host, int port)
    : loop_(std::make_unique<Loop>(host, port)) {}

HttpServer::~HttpServer() = default;

const std::string& HttpServer::address() const { return loop_->address; }
bool HttpServer::is_on_loopback() const { return loop_->is_on_loopback; }
const ConnectionCounts& HttpServer::counts() const { return loop_->all.counts; }

void HttpServer::run(Handler& handler, const ConnectionLimits& limits,
                     const std::function<bool()>& should_stop) {
  loop_->all.handler = &handler;
  loop_->all.limits = limits;
  loop_->run(should_stop);
}

}  // namespace regard::serve
