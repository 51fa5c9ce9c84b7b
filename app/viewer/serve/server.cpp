#include "app/viewer/serve/server.hpp"

#include <fmt/format.h>
#include <microhttpd.h>
#include <netinet/in.h>
#include <sys/random.h>
#include <turbojpeg.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <map>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "sim/host/words.hpp"

namespace starling::app {
namespace detail {
const std::map<std::string_view, std::string_view>& web_files();
}

namespace {

constexpr std::size_t most_body_bytes = 16384;
constexpr std::size_t most_waiting_events = 4096;
constexpr std::chrono::seconds longest_poll(1);

std::string random_token() {
  std::array<std::uint64_t, 2> bits{};
  if (getentropy(bits.data(), sizeof(bits)) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot draw a token");
  return fmt::format("{:016x}{:016x}", bits[0], bits[1]);
}

/// In a time that does not tell how much of it was right.
bool is_token(std::string_view given, std::string_view token) {
  unsigned differences = given.size() == token.size() ? 0 : 1;
  for (std::size_t i = 0; i < std::min(given.size(), token.size()); ++i)
    differences |= static_cast<unsigned char>(given[i] ^ token[i]);
  return differences == 0;
}

/// With any port, since a tunnel may have another at its near end.
bool is_loopback(std::string_view host) {
  if (const std::size_t colon = host.rfind(':');
      colon != std::string_view::npos && sim::detail::whole_number(host.substr(colon + 1)))
    host = host.substr(0, colon);
  return sim::detail::lower_case(host) == "localhost" || host == "127.0.0.1" || host == "[::1]";
}

/// Empty if that fails. Colours keep their full resolution, or coloured text would smear.
std::string as_jpeg(const Frame& frame) {
  constexpr int quality = 85;
  const std::unique_ptr<void, decltype(&tjDestroy)> compressor(tjInitCompress(), tjDestroy);
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  const bool is_done =
      compressor && tjCompress2(compressor.get(), reinterpret_cast<const unsigned char*>(frame.pixels.data()),
                                frame.size.width, 0, frame.size.height, TJPF_RGBX, &bytes, &size, TJSAMP_444,
                                quality, TJFLAG_FASTDCT) == 0;
  const std::unique_ptr<unsigned char, decltype(&tjFree)> owner(bytes, tjFree);
  return is_done ? std::string(reinterpret_cast<const char*>(bytes), size) : "";
}

}  // namespace

struct Server::Request {
  MHD_Connection* connection;
  std::string method;
  std::string path;
  std::string body = {};

  [[nodiscard]] std::optional<std::string_view> find(MHD_ValueKind kind, const char* name) const {
    const char* value = MHD_lookup_connection_value(connection, kind, name);
    return value != nullptr ? std::optional<std::string_view>(value) : std::nullopt;
  }
  [[nodiscard]] std::optional<std::string_view> header(const char* name) const {
    return find(MHD_HEADER_KIND, name);
  }
  [[nodiscard]] std::string_view argument(const char* name) const {
    return find(MHD_GET_ARGUMENT_KIND, name).value_or("");
  }
};

struct Server::Reply {
  unsigned status;
  std::string body = {};
  const char* type = "text/plain; charset=utf-8";
  std::uint64_t frame = 0;

  MHD_Result send(MHD_Connection* connection) {
    const std::unique_ptr<MHD_Response, decltype(&MHD_destroy_response)> response(
        MHD_create_response_from_buffer(body.size(), body.data(), MHD_RESPMEM_MUST_COPY),
        MHD_destroy_response);
    if (!response) return MHD_NO;
    const std::string number = std::to_string(frame);
    for (const auto& [name, value] : std::initializer_list<std::pair<const char*, const char*>>{
             {"Content-Type", type},
             {"Cache-Control", "no-store"},
             {"Content-Security-Policy",
              "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; connect-src "
              "'self'; frame-ancestors 'none'"},
             {"Referrer-Policy", "same-origin"},
             {"X-Content-Type-Options", "nosniff"},
             {"Starling-Frame", number.c_str()}}) {
      if (MHD_add_response_header(response.get(), name, value) == MHD_NO) return MHD_NO;
    }
    return MHD_queue_response(connection, status, response.get());
  }
};

Server::Server(std::uint16_t port) : token_(random_token()) {
  // It is called once with the headers, then with each piece of the body, and last with none.
  const MHD_AccessHandlerCallback handle = [](void* self, MHD_Connection* connection, const char* path,
                                              const char* method, const char* /*version*/, const char* piece,
                                              std::size_t* piece_bytes, void** state) {
    try {
      Server& server = *static_cast<Server*>(self);
      auto* request = static_cast<Request*>(*state);
      if (request == nullptr) {
        *state = request = new Request{connection, method, path};
        std::optional<Reply> refused = server.refusal(*request);
        return refused ? refused->send(connection) : MHD_YES;
      }
      if (*piece_bytes == 0) return server.answer(*request).send(connection);
      request->body.append(piece, std::exchange(*piece_bytes, 0));
      return request->body.size() <= most_body_bytes ? MHD_YES : MHD_NO;
    } catch (const std::exception&) {
      return MHD_NO;  // which closes the connection
    }
  };
  const MHD_RequestCompletedCallback forget = [](void* /*self*/, MHD_Connection* /*connection*/, void** state,
                                                 MHD_RequestTerminationCode /*why*/) {
    delete static_cast<Request*>(std::exchange(*state, nullptr));
  };

  constexpr unsigned most_connections = 64;
  constexpr unsigned idle_seconds = 10;
  constexpr std::size_t most_header_bytes = 32768;
  sockaddr_in loopback{};
  loopback.sin_family = AF_INET;
  loopback.sin_port = htons(port);
  loopback.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  errno = 0;
  daemon_ = MHD_start_daemon(MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, port,
                             nullptr, nullptr, handle, this, MHD_OPTION_SOCK_ADDR, &loopback,
                             MHD_OPTION_NOTIFY_COMPLETED, forget, nullptr, MHD_OPTION_CONNECTION_LIMIT,
                             most_connections, MHD_OPTION_CONNECTION_TIMEOUT, idle_seconds,
                             MHD_OPTION_CONNECTION_MEMORY_LIMIT, most_header_bytes, MHD_OPTION_END);
  if (daemon_ == nullptr) {
    throw std::runtime_error(
        fmt::format("cannot serve on port {} ({}); give another, or none for any that is free", port,
                    std::strerror(errno)));
  }
  port_ = MHD_get_daemon_info(daemon_, MHD_DAEMON_INFO_BIND_PORT)->port;
}

Server::~Server() {
  {
    const std::lock_guard lock(mutex_);
    is_closing_ = true;
  }
  news_.notify_all();
  MHD_stop_daemon(daemon_);
}

std::string Server::address() const { return fmt::format("http://localhost:{}/?token={}", port_, token_); }

std::optional<Server::Reply> Server::refusal(const Request& request) const {
  const std::string host(request.header("Host").value_or(""));
  if (!is_loopback(host))
    return Reply{MHD_HTTP_FORBIDDEN, "Starling answers only as localhost; reach it through ssh -L.\n"};
  if (request.header("Origin").value_or("http://" + host) != "http://" + host)
    return Reply{MHD_HTTP_FORBIDDEN, "Starling answers only its own page.\n"};
  if (!is_token(request.argument("token"), token_))
    return Reply{MHD_HTTP_FORBIDDEN, "Open the whole address that Starling printed, with its token.\n"};
  if (request.header("Transfer-Encoding"))
    return Reply{MHD_HTTP_LENGTH_REQUIRED, "A request must give its length.\n"};
  if (sim::detail::whole_number(request.header("Content-Length").value_or("0"))
          .value_or(most_body_bytes + 1) > most_body_bytes)
    return Reply{MHD_HTTP_CONTENT_TOO_LARGE,
                 fmt::format("A request may have at most {} bytes.\n", most_body_bytes)};
  return std::nullopt;
}

Server::Reply Server::answer(const Request& request) {
  const std::string route = request.method + " " + request.path;
  if (route == "GET /")
    return {MHD_HTTP_OK, std::string(detail::web_files().at("viewer.html")), "text/html; charset=utf-8"};
  if (route == "POST /input") return take_events(request.body);
  if (route != "GET /frame") return {MHD_HTTP_NOT_FOUND, "There is no such page.\n"};
  const std::optional<std::uint64_t> after = sim::detail::whole_number(request.argument("after"));
  return after ? next_frame(*after) : Reply{MHD_HTTP_BAD_REQUEST, "after must be the number of a frame.\n"};
}

/// The newest, so that a slow browser skips frames and never falls behind.
Server::Reply Server::next_frame(std::uint64_t after) {
  std::unique_lock lock(mutex_);
  last_asked_ = Clock::now();
  news_.wait_for(lock, longest_poll, [&] { return frames_ > after || is_closing_; });
  if (frames_ <= after) return {MHD_HTTP_NO_CONTENT};
  const std::shared_ptr<const Frame> frame = frame_;
  const std::uint64_t number = frames_;
  lock.unlock();
  std::string jpeg = as_jpeg(*frame);
  if (jpeg.empty()) return {MHD_HTTP_INTERNAL_SERVER_ERROR, "The frame could not be compressed.\n"};
  return {MHD_HTTP_OK, std::move(jpeg), "image/jpeg", number};
}

Server::Reply Server::take_events(const std::string& body) {
  const std::optional<std::vector<BrowserEvent>> events = parse_events(body);
  if (!events) return {MHD_HTTP_BAD_REQUEST, "That is no list of events.\n"};
  const std::lock_guard lock(mutex_);
  if (events_.size() > most_waiting_events) return {MHD_HTTP_TOO_MANY_REQUESTS, "The viewer is behind.\n"};
  events_.insert(events_.end(), events->begin(), events->end());
  news_.notify_all();
  return {MHD_HTTP_NO_CONTENT};
}

void Server::publish(std::shared_ptr<const Frame> frame) {
  const std::lock_guard lock(mutex_);
  frame_ = std::move(frame);
  ++frames_;
  news_.notify_all();
}

std::vector<BrowserEvent> Server::wait_for_events(double seconds) {
  std::unique_lock lock(mutex_);
  if (seconds > 0)
    news_.wait_for(lock, std::chrono::duration<double>(seconds), [&] { return !events_.empty(); });
  return std::exchange(events_, {});
}

bool Server::is_watched() const {
  const std::lock_guard lock(mutex_);
  return last_asked_ && Clock::now() - *last_asked_ < 3 * longest_poll;
}

}  // namespace starling::app
