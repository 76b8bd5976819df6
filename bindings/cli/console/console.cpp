// `headwater console`: which request goes where.

#include <filesystem>
#include <semaphore>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/base/period.hpp"
#include "bindings/cli/commands/commands.hpp"
#include "bindings/cli/console/access.hpp"
#include "bindings/cli/console/jobs.hpp"
#include "bindings/cli/console/listings.hpp"
#include "bindings/cli/console/questions.hpp"
#include "bindings/cli/console/random_id.hpp"
#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/interrupt.hpp"
#include "bindings/console/console_page.hpp"

namespace hw::cli {
namespace {

constexpr std::string_view kApi = "/api/";
constexpr std::string_view kJobs = "/api/jobs/";
constexpr std::ptrdiff_t kMostSearches = 4;
constexpr std::chrono::seconds kLongestQueueing{2};

// Only the script and the style that carry this response's nonce may run.
http::Response page() {
  constexpr std::string_view kMarker = "NONCE";
  const std::string nonce = random_id();
  std::string html = kConsolePage;
  for (std::size_t at = 0; (at = html.find(kMarker, at)) != std::string::npos;)
    html.replace(at, kMarker.size(), nonce);
  const std::string policy = fmt::format(
      "default-src 'none'; script-src 'nonce-{0}'; style-src 'nonce-{0}'; connect-src 'self'; "
      "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
      nonce);
  return {200, "text/html; charset=utf-8", std::move(html), {{"Content-Security-Policy", policy}}};
}

void require_method(const http::Request& request, std::string_view method) {
  if (request.method != method)
    throw ApiError(405, fmt::format("{} takes {}", request.path, method));
}

class Console {
 public:
  Console(const std::string& directory, Access access, const QuestionLimits& limits)
      : access_(std::move(access)), journals_(directory), jobs_(directory, limits) {}

  http::Response respond(const http::Request& request) {
    http::Response response = with_errors_as_json([&] {
      access_.check(request);
      return route(request);
    });
    if (response.status == 401)
      response.headers.emplace_back("WWW-Authenticate", R"(Basic realm="Headwater")");
    response.headers.insert(
        response.headers.end(),
        {{"Cross-Origin-Resource-Policy", "same-origin"}, {"Referrer-Policy", "same-origin"}});
    return response;
  }

  void tick() { jobs_.end_abandoned(); }

 private:
  http::Response route(const http::Request& request) {
    const std::string& path = request.path;
    if (path.starts_with(kJobs) && request.method == "DELETE") {
      jobs_.cancel(path.substr(kJobs.size()));
      return json_response("{}");
    }
    if (const Question* question =
            path.starts_with(kApi) ? find_question(path.substr(kApi.size())) : nullptr) {
      require_method(request, question->method);
      http::Fields parameters = request.parameters;
      parameters["run"] = journals_.resolve(parameters["run"]);
      parameters["sql"] = request.body;
      return jobs_.start(*question, std::move(parameters));
    }
    require_method(request, "GET");
    if (path == "/") return page();
    if (path == "/api/run")
      return json_response(describe_run(journals_, Parameters(request.parameters)));
    if (path == "/api/results") return search(list_results, request);
    if (path == "/api/timeline") return search(mark_timeline, request);
    if (path.starts_with(kJobs)) return jobs_.wait(path.substr(kJobs.size()));
    throw ApiError(404, "there is nothing at this path");
  }

  http::Response search(std::string (*list)(Journals&, const Parameters&),
                        const http::Request& request) {
    if (!searches_.try_acquire_for(kLongestQueueing))
      throw ApiError(503, fmt::format("{} searches are running; try again", kMostSearches));
    http::Response response = with_errors_as_json(
        [&] { return json_response(list(journals_, Parameters(request.parameters))); });
    searches_.release();
    return response;
  }

  Access access_;
  Journals journals_;
  Jobs jobs_;
  std::counting_semaphore<> searches_{kMostSearches};
};

QuestionLimits limits_of(const ConsoleArguments& arguments) {
  constexpr std::uint64_t kLeastMemory = std::uint64_t{32} << 20;
  if (arguments.memory_limit < kLeastMemory) refuse("--memory-limit must be 32MiB or more");
  const auto time = parse_period("--time-limit", arguments.time_limit).value_or(kLongestPeriod);
  return {arguments.memory_limit, std::chrono::ceil<std::chrono::seconds>(time)};
}

}  // namespace

int console(const ConsoleArguments& arguments) {
  const http::Address address = http::parse_address("--listen", arguments.listen);
  if (!address.is_loopback && arguments.token_file.empty()) {
    refuse("--listen {} would show the journal's rows to other machines, so it needs --token-file",
           arguments.listen);
  }
  // An empty one will do, so that the console can be started before the run.
  if (!std::filesystem::is_directory(arguments.directory))
    fail("there is no journal in {}, which is not a directory", arguments.directory);
  Console console(
      arguments.directory,
      {arguments.token_file.empty() ? "" : read_token(arguments.token_file), arguments.host_names},
      limits_of(arguments));
  catch_interrupts();
  const http::Server server(address,
                            [&](const http::Request& request) { return console.respond(request); });
  say(fmt::format("the console of {} is at http://{}/ until Ctrl-C", arguments.directory,
                  server.address().text()));
  while (interrupted() == 0) {
    wait_for({}, std::chrono::seconds(1));
    console.tick();
  }
  return 0;
}

}  // namespace hw::cli
